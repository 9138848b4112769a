(type) @annotation
