(base_list [(identifier) (generic_name) (qualified_name)] @base)
