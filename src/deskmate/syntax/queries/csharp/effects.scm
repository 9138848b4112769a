[(invocation_expression) (object_creation_expression) (await_expression)] @effect
[(lambda_expression) (accessor_list) (arrow_expression_clause)] @deferred
