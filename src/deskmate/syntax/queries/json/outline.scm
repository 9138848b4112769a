(pair key: (_) @name) @Key
(array [(object) (array)] @Item)
