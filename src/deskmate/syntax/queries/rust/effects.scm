[(call_expression) (await_expression)] @effect
(closure_expression) @deferred
