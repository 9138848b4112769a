[(call_expression) (update_expression)] @effect
(function_definition) @deferred
