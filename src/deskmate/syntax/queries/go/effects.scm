(call_expression) @effect
(unary_expression operator: "<-") @effect
(func_literal) @deferred
((call_expression function: (_) @callee) @inert
  (#any-of? @callee
    "len" "cap" "make" "new" "min" "max" "string" "byte" "rune" "int" "int32" "int64" "uint" "uint32" "uint64" "float64"
    "errors.New" "fmt.Errorf" "fmt.Sprint" "fmt.Sprintf" "regexp.MustCompile" "reflect.TypeOf" "time.Duration"))
