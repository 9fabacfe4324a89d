# Chooses the GPU architectures of a default build, from the output of `nvcc --list-gpu-code`.
#
# Machine code for each major architecture from Turing on also runs on its later minor versions.
# Jetson's GPUs need their own, which only an Arm build spends time on. The driver compiles PTX for
# any other GPU, but only PTX older than the GPU: so Ampere's is kept beside the newest. nvcc makes
# it on the way to machine code in any case.
function(paraconv_choose_architectures result known processor)
  set(wanted 75 80 90 100 120)
  if(processor MATCHES "aarch64|arm64")
    set(wanted 75 80 87 90 100 101 110 120)
  endif()
  set(chosen "")
  foreach(architecture IN LISTS wanted)
    if(known MATCHES "sm_${architecture}(\n|$)")
      list(APPEND chosen ${architecture}-real)
    endif()
  endforeach()
  list(TRANSFORM chosen REPLACE "^80-real" 80)
  list(TRANSFORM chosen REPLACE "-real" "" AT -1)
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()
