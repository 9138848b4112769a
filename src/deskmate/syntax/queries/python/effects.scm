[(call) (await) (yield) (named_expression)] @effect
[(lambda) (function_definition)] @deferred
((call function: [(identifier) @callee (attribute attribute: (identifier) @callee)]) @inert
  (#any-of? @callee
    "len" "str" "repr" "int" "float" "bool" "bytes" "abs" "type" "isinstance" "issubclass" "getattr" "hasattr" "object"
    "list" "dict" "set" "frozenset" "tuple" "range" "sorted" "min" "max" "format" "join" "split" "strip" "lower" "upper"
    "keys" "values" "items" "compile" "getLogger" "getenv" "TypeVar" "ParamSpec" "NewType" "namedtuple" "defaultdict"
    "OrderedDict" "Path" "Decimal" "timedelta" "partial" "property" "staticmethod" "classmethod" "field" "Lock" "RLock"))
