(call) @effect
(lambda) @deferred
