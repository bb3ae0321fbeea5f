name: generic
description: No real GPU. It takes any wave width, for checking and teaching.
waves: [1, 2, 4, 8, 16, 32, 64, 128]
max_group_items: 1024
max_group_lds_bytes: 65536
resident_groups: 256
