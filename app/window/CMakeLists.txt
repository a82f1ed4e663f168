add_executable(irstep main.cpp)
irstep_configure(irstep)
target_link_libraries(irstep PRIVATE irstep_ui)
target_compile_definitions(irstep PRIVATE IRSTEP_VERSION="${PROJECT_VERSION}")
