[(function_call_expression) (member_call_expression) (scoped_call_expression) (object_creation_expression) (update_expression)] @effect
[(anonymous_function) (arrow_function)] @deferred
