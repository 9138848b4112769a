(rule_set (selectors) @name (block) @body) @Key
(media_statement (block) @body) @Key
(supports_statement (block) @body) @Key
(at_rule (block) @body) @Key
(keyframes_statement (keyframe_block_list) @body) @Key
((declaration (property_name) @name) @Key (#match? @name "^--"))
((declaration (property_name) @name) @Key (#set! local))
