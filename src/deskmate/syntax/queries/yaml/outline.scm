(block_mapping_pair key: (_) @name) @Key
(flow_pair key: (_) @name) @Key
(block_sequence_item [(block_node [(block_mapping) (block_sequence)]) (flow_node (flow_mapping))]) @Item
(flow_sequence (flow_node (flow_mapping)) @Item)
