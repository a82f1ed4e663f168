<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-irstep-trace">
    <comment>irstep trace</comment>
    <icon name="irstep"/>
    <magic><match type="string" offset="0" value="IRSTEP\x1a\n"/></magic>
    <glob pattern="*.irtrace"/>
  </mime-type>
  <mime-type type="text/x-llvm">
    <comment>LLVM IR</comment>
    <sub-class-of type="text/plain"/>
    <magic><match type="string" offset="0" value="; ModuleID = "/></magic>
    <glob pattern="*.ll"/>
    <glob pattern="*.llir"/>
  </mime-type>
  <mime-type type="text/x-llvm-mir">
    <comment>LLVM machine IR</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.mir"/>
  </mime-type>
  <mime-type type="application/x-llvm-bitcode">
    <comment>LLVM bitcode</comment>
    <magic><match type="string" offset="0" value="BC\xc0\xde"/></magic>
    <glob pattern="*.bc"/>
  </mime-type>
</mime-info>
