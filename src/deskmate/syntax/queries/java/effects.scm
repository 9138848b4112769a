[(method_invocation) (object_creation_expression) (update_expression)] @effect
[(lambda_expression) (method_declaration)] @deferred
