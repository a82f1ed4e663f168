irstep_library(irstep_import irstep_diff)
target_link_libraries(irstep_import PRIVATE tsl::robin_map)
