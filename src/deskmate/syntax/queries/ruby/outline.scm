(module name: (_) @name) @Module
(class name: (_) @name) @Class
((method name: (_) @name body: (_)? @body) @Constructor (#eq? @name "initialize"))
; `private def name`
(call !receiver arguments: (argument_list . (method name: (_) @name body: (_)? @body))) @Method
(program (method name: (_) @name body: (_)? @body) @Function)
(method name: (_) @name body: (_)? @body) @Method
(singleton_method name: (_) @name body: (_)? @body) @Method
(alias name: (identifier) @name) @Method
(assignment left: [(constant) (scope_resolution)] @name) @Constant
((call !receiver method: (_) @_macro arguments: (argument_list (simple_symbol) @name)) @Property
  (#any-of? @_macro "attr_reader" "attr_writer" "attr_accessor") (#set! prefix ":"))
