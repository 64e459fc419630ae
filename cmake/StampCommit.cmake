# Script: copies TEMPLATE to OUTPUT with the commit of the checkout in SOURCE filled in.
function(ask_git answer)
  set(said "")
  if(EXISTS "${SOURCE}/.git")
    execute_process(COMMAND git ${ARGN} WORKING_DIRECTORY "${SOURCE}"
                    OUTPUT_VARIABLE said OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
  set(${answer} "${said}" PARENT_SCOPE)
endfunction()

ask_git(commit describe --always --dirty --abbrev=12)
# Its place in a history. A rebase gives many commits one date, and their depth tells them apart.
ask_git(commit_date log -1 --no-show-signature --format=%cI)
ask_git(commit_depth rev-list --count HEAD)
if(commit STREQUAL "")
  set(commit unknown)
endif()
configure_file("${TEMPLATE}" "${OUTPUT}" @ONLY)
