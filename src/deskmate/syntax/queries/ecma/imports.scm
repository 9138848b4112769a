(import_statement) @statement
(export_statement source: (_)) @statement
(call_expression function: (import)) @call
((call_expression function: (identifier) @function) @call (#eq? @function "require"))
