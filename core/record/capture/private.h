#pragma once

/// Reads LLVM's private members, which an explicit instantiation is allowed to name. After
/// `template struct Opened<int Class::*, &Class::member>`, `memberOf(Private<int Class::*>())`
/// gives that pointer.
namespace irstep::record {

template <typename Member>
struct Private {
  friend Member memberOf(Private);
};

template <typename Member, Member Pointer>
struct Opened {
  friend Member memberOf(Private<Member> /*key*/) { return Pointer; }
};

} // namespace irstep::record
