set(resources ${PROJECT_SOURCE_DIR}/resources)

function(read_resource path variable)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${resources}/${path})
  file(READ ${resources}/${path} text)
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# As a Content-Security-Policy names what it allows.
function(policy_hash text variable)
  string(SHA256 digest "${text}")
  string(TOUPPER ${digest} digest)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E echo_append ${digest}
    COMMAND basenc --base16 --decode
    COMMAND base64
    OUTPUT_VARIABLE hash OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} sha256-${hash} PARENT_SCOPE)
endfunction()

# The page has the window's colours, as variables.
read_resource(page/page.css style)
foreach(theme light dark)
  read_resource(themes/${theme}.json colours)
  string(REGEX REPLACE "[ \n]*\"([A-Za-z]+)\": \"(#[0-9a-f]+)\",?" "--\\1:\\2;" colours "${colours}")
  string(APPEND style ":root.${theme}${colours}")
endforeach()
read_resource(page/page.js script)
policy_hash("${style}" style_hash)
policy_hash("${script}" script_hash)
read_resource(page/page.html page)
string(CONFIGURE "${page}" page @ONLY)

file(GLOB note_files CONFIGURE_DEPENDS RELATIVE ${resources} ${resources}/passes/*.json)
foreach(path IN LISTS note_files)
  read_resource(${path} text)
  string(APPEND notes "R\"irstep(${text})irstep\",\n")
endforeach()
configure_file(resources.h.in page_generated.h @ONLY)

irstep_library(irstep_page irstep_diff)
target_link_libraries(irstep_page PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(irstep_page PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
