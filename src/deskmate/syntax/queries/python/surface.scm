; What a statement binds or unbinds.
(assignment left: (_) @target)
(augmented_assignment left: (_) @target)
(for_statement left: (_) @target)
(for_in_clause left: (attribute) @target)
(named_expression name: (_) @target)
(type_alias_statement left: (_) @target)
(as_pattern_target) @target
(delete_statement) @target

(global_statement) @global
(yield) @yield
