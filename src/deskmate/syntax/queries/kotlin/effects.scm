(call_expression) @effect
(lambda_literal) @deferred
