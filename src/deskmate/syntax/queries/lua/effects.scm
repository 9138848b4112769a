(function_call) @effect
(function_definition) @deferred
