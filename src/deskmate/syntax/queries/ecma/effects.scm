[
  (call_expression) (new_expression) (await_expression) (yield_expression)
  (update_expression) (augmented_assignment_expression)
] @effect
(parenthesized_expression (assignment_expression) @effect)
(arguments (assignment_expression) @effect)
(unary_expression operator: "delete") @effect
[(arrow_function) (function_expression) (generator_function) (function_declaration) (method_definition)] @deferred
((call_expression function: [(identifier) @callee (member_expression property: (_) @callee)]) @inert
  (#any-of? @callee
    "Symbol" "String" "Number" "Boolean" "BigInt" "freeze" "keys" "values" "entries" "fromEntries" "isArray" "stringify"
    "join" "split" "slice" "trim" "map" "filter" "concat" "includes" "has" "toString" "toLowerCase" "toUpperCase" "bind"
    "charCodeAt" "min" "max" "floor" "abs"))
((new_expression constructor: (identifier) @callee) @inert
  (#any-of? @callee "Map" "Set" "WeakMap" "WeakSet" "Array" "RegExp" "Error" "URL" "Uint8Array" "Uint16Array"))
