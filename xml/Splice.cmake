# Puts the server-manager proxies together. In xml/*.xml, @name@ stands for the text of
# xml/shared/name.xml, or for one of the lists made here.

# Enumeration entries whose text is their number.
function(paraconv_number_entries variable first last step)
  set(entries "")
  foreach(number RANGE ${first} ${last} ${step})
    string(APPEND entries "<Entry text=\"${number}\" value=\"${number}\"/>\n")
  endforeach()
  set(${variable} "${entries}" PARENT_SCOPE)
endfunction()

# Writes the finished files into `directory`, and lists them in `variable`.
function(paraconv_splice_proxies directory variable)
  set(source "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  file(GLOB pieces CONFIGURE_DEPENDS "${source}/shared/*.xml")
  file(GLOB proxies CONFIGURE_DEPENDS "${source}/*.xml")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pieces} ${proxies})
  paraconv_number_entries(sq_widths 3 39 2)
  paraconv_number_entries(sq_warps 1 32 1)
  paraconv_number_entries(strain_orders 2 6 2)
  foreach(piece IN LISTS pieces)
    cmake_path(GET piece STEM name)
    file(READ "${piece}" ${name})
  endforeach()

  # For a filter with no choice of kernel, whose units are always shown.
  string(REGEX REPLACE "<[^<]*property=\"Kernel\"[^>]*>" "" gaussian_units "${units}")

  set(files "")
  foreach(proxy IN LISTS proxies)
    file(READ "${proxy}" text)
    # Pieces may hold other pieces.
    while(text MATCHES "@([a-z_]+)@")
      if(NOT DEFINED ${CMAKE_MATCH_1})
        message(FATAL_ERROR "${proxy} needs the unknown piece ${CMAKE_MATCH_0}")
      endif()
      string(REPLACE "${CMAKE_MATCH_0}" "${${CMAKE_MATCH_1}}" text "${text}")
    endwhile()
    cmake_path(GET proxy FILENAME name)
    file(CONFIGURE OUTPUT "${directory}/${name}" CONTENT "${text}" @ONLY)
    list(APPEND files "${directory}/${name}")
  endforeach()
  set(${variable} ${files} PARENT_SCOPE)
endfunction()
