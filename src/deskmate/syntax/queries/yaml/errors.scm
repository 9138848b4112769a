((block_mapping_pair key: (_) @unique) (#not-eq? @unique "<<"))
