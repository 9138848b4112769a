(call_expression) @effect
[(lambda_literal) (computed_property)] @deferred
