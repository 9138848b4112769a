((element (start_tag (tag_name) @_tag) . [(text) @name (element (text) @name)]) @Section
  (#any-of? @_tag "h1" "H1") (#set! level "1") (#set! closed_by "end_tag"))
((element (start_tag (tag_name) @_tag) . [(text) @name (element (text) @name)]) @Section
  (#any-of? @_tag "h2" "H2") (#set! level "2") (#set! closed_by "end_tag"))
((element (start_tag (tag_name) @_tag) . [(text) @name (element (text) @name)]) @Section
  (#any-of? @_tag "h3" "H3") (#set! level "3") (#set! closed_by "end_tag"))
((element (start_tag (tag_name) @_tag) . [(text) @name (element (text) @name)]) @Section
  (#any-of? @_tag "h4" "H4") (#set! level "4") (#set! closed_by "end_tag"))
((element (start_tag (tag_name) @_tag) . [(text) @name (element (text) @name)]) @Section
  (#any-of? @_tag "h5" "H5") (#set! level "5") (#set! closed_by "end_tag"))
((element (start_tag (tag_name) @_tag) . [(text) @name (element (text) @name)]) @Section
  (#any-of? @_tag "h6" "H6") (#set! level "6") (#set! closed_by "end_tag"))

((_ (start_tag (attribute (attribute_name) @_id [(attribute_value) @name (quoted_attribute_value (attribute_value) @name)]))) @Key
  (#eq? @_id "id"))
((_ (self_closing_tag (attribute (attribute_name) @_id [(attribute_value) @name (quoted_attribute_value (attribute_value) @name)]))) @Key
  (#eq? @_id "id"))
