(type_annotation) @annotation
