#include "tests/support/story.h"

#include "core/trace/encoder.h"
#include "core/trace/file_writer.h"

namespace irstep::test {

void writeStory(const std::string& path) {
  using namespace trace;
  FileWriter writer(path);
  Encoder encoder(writer);
  const UnitId function = encoder.addUnit("f");
  const UnitId helper = encoder.addUnit("helper");
  const auto item = [&](std::uint32_t id, ItemKind kind, std::string_view text,
                        std::string_view name = {}) {
    return encoder.addItem({ItemId(id), kind, encoder.intern(text), encoder.intern(name)});
  };
  const auto instruction = [&](std::uint32_t id, std::string_view text) {
    return item(id, ItemKind::Instruction, text);
  };
  const ItemVersion header = item(1, ItemKind::Header, "define i8 @f(i8 %x) {");
  const ItemVersion argument = item(2, ItemKind::Argument, "", "%x");
  const auto setBody = [&](std::vector<ItemVersion> items) {
    items.insert(items.begin(), {header, argument});
    encoder.setState(function, Language::Ir, items);
  };
  const auto step = [&](std::string_view pass, Scope scope = Scope::Function) {
    encoder.writeStep({.pass = encoder.intern(pass),
                       .parameters = encoder.intern(pass == "combine" ? "fast" : ""),
                       .scope = scope,
                       .microseconds = 5,
                       .units = {&function, scope == Scope::Module ? 0U : 1U}});
  };

  const ItemVersion sum = instruction(4, "  %b = add i8 %a, 0");
  const ItemVersion call = instruction(5, "  call void @g()");
  const ItemVersion exit = instruction(6, "  ret i8 %b");
  const ItemVersion global = item(20, ItemKind::Global, "declare void @g()");
  const ItemVersion helperBody = instruction(21, "  call void @\"caf\xe9\"()");
  encoder.setState(UnitId::Globals, Language::Ir, {&global, 1});
  setBody({instruction(3, "  %a = mul i8 %x, 2"), sum, call, exit});
  encoder.setState(helper, Language::Ir, {&helperBody, 1});
  step("input", Scope::Module);
  step("idle");

  const ItemVersion product = instruction(3, "  %a = mul nsw i8 %x, 2");
  // First under other numbers, as the recorder can store a function ahead of a pass.
  encoder.setState(
      function, Language::Ir,
      std::vector{header, argument, instruction(3, "  %a = mul i8 %x, 2"), sum, call, exit}, true);
  setBody({product, sum, call, exit});
  step("flags");
  setBody({call, product, sum, exit});
  step("hoist");

  setBody({call, instruction(7, "  %a = shl nsw i8 %x, 1"), instruction(6, "  ret i8 %a")});
  encoder.addReplacement(ItemId(4), ItemId(3), "");
  encoder.addReplacement(ItemId(3), ItemId(7), "");
  step("combine");
  encoder.deleteUnit(helper);
  step("dce", Scope::Module);

  const ItemVersion machineCode = instruction(8, "  RET 0");
  encoder.setState(function, Language::Mir, {&machineCode, 1});
  step("isel", Scope::MachineFunction);
  writeFailure(writer, {.pass = "boom", .unit = function},
               {FailureKind::Crash, "boom crashed on f.", "Stack dump"});
  writeEnding(writer, {.exitStatus = 139});
  writer.flush();
}

} // namespace irstep::test
