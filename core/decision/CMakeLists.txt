irstep_library(irstep_decision irstep_trace irstep::llvm)
