(namespace_definition name: (_) @package !body)
