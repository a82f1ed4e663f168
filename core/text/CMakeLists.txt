irstep_library(irstep_text fmt::fmt)
target_link_libraries(irstep_text PRIVATE ICU::uc)
