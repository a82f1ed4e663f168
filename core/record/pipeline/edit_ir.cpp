#include "core/record/pipeline/edit_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>

namespace irstep::record {
namespace {

using namespace llvm;

/// Whether one can be made to read as the other without being replaced.
bool isSameKind(const GlobalValue& written, const GlobalValue& live) {
  return written.getValueID() == live.getValueID() && written.getValueType() == live.getValueType();
}

class Editor {
public:
  Editor(const trace::Edit& edit, Recorder& recorder, const EditLimits& limits, EditText text)
      : edit_(edit), recorder_(recorder), limits_(limits), live_(recorder.module()),
        text_(std::move(text)) {}

  Expected<Edited> apply() {
    const auto written = to_vector(make_pointer_range(text_.module->global_values()));
    if (all_of(written, [&](const GlobalValue* global) { return text_.standIns.contains(global); }))
      return editError(edit_, "it defines no function and no global");
    SmallPtrSet<const GlobalValue*, 32> named;
    for (const auto& [global, original] : text_.originals)
      named.insert(original);
    SmallVector<GlobalValue*> unwanted;
    for (GlobalValue& global : live_.global_values())
      if (text_.isWholeModule && !named.contains(&global))
        unwanted.push_back(&global);

    // All references are settled first, so that what reads the same is the same.
    SmallVector<GlobalValue*> merged;
    for (GlobalValue* global : written) {
      GlobalValue* original = text_.originals.lookup(global);
      if (original && original->getType() != global->getType())
        return refuse(*global, "cannot move to another address space during a run");
      if (original && (text_.standIns.contains(global) || isSameKind(*global, *original))) {
        global->replaceAllUsesWith(original);
        if (!text_.standIns.contains(global))
          merged.push_back(global);
      } else if (Error error = adopt(*global, original)) {
        return error;
      }
    }
    for (GlobalValue* global : merged)
      if (Error error = merge(*global, *text_.originals.lookup(global)))
        return error;
    if (Error error = erase(unwanted))
      return error;
    mergeNamedMetadata();
    if (Error error = verify())
      return error;
    return edited_;
  }

private:
  Error refuse(const GlobalValue& global, const Twine& predicate) const {
    return editError(edit_, "@" + global.getName() + " " + predicate, text_.places.lookup(&global));
  }
  Error onlyBetweenModulePasses(const GlobalValue& global, StringRef deed) const {
    if (limits_.betweenModulePasses)
      return Error::success();
    return refuse(global, "can " + deed + " only after a pass on the whole module, or at step 0");
  }
  [[nodiscard]] bool isLowered(const GlobalValue& global) const {
    const auto* function = dyn_cast<Function>(&global);
    return function && recorder_.languageOf(*function) != trace::Language::Ir;
  }

  void takeComdat(const GlobalValue& written, GlobalValue& live) {
    const Comdat* comdat = written.getComdat();
    if (auto* object = dyn_cast<GlobalObject>(&live)) {
      Comdat* own = comdat ? live_.getOrInsertComdat(comdat->getName()) : nullptr;
      if (own)
        own->setSelectionKind(comdat->getSelectionKind());
      object->setComdat(own);
    }
  }

  /// Moves a global into the live module, in place of `original` if there is one.
  Error adopt(GlobalValue& global, GlobalValue* original) {
    if (original || !(global.isDeclaration() || isa<GlobalVariable>(global)))
      if (Error error = onlyBetweenModulePasses(global, original ? "change its type" : "be added"))
        return error;
    if (original && isLowered(*original))
      return refuse(global, "is no longer IR at this step");
    auto* formerFunction = dyn_cast_or_null<Function>(original);
    const auto place = formerFunction ? std::next(formerFunction->getIterator()) : live_.end();
    if (original) {
      original->replaceAllUsesWith(&global);
      original->eraseFromParent();
    }
    global.removeFromParent();
    takeComdat(global, global);
    if (auto* function = dyn_cast<Function>(&global)) {
      live_.getFunctionList().insert(place, function);
      if (!function->isDeclaration())
        edited_.functions.push_back(function);
    } else if (auto* variable = dyn_cast<GlobalVariable>(&global)) {
      live_.insertGlobalVariable(variable);
    } else if (auto* alias = dyn_cast<GlobalAlias>(&global)) {
      live_.insertAlias(alias);
    } else {
      live_.insertIFunc(cast<GlobalIFunc>(&global));
    }
    edited_.reachesMemory = true;
    return Error::success();
  }

  Error merge(GlobalValue& written, GlobalValue& live) {
    if (auto* function = dyn_cast<Function>(&written))
      return mergeFunction(*function, cast<Function>(live));
    const auto contentOf = [](const GlobalValue& global) {
      return global.getNumOperands() == 0 ? nullptr : global.getOperand(0);
    };
    if (contentOf(written) != contentOf(live) || written.getLinkage() != live.getLinkage()) {
      if (Error error = onlyBetweenModulePasses(written, "change"))
        return error;
      edited_.reachesMemory = true;
    }
    live.setLinkage(written.getLinkage());
    takeComdat(written, live);
    if (auto* variable = dyn_cast<GlobalVariable>(&live)) {
      const auto& source = cast<GlobalVariable>(written);
      variable->setInitializer(cast_or_null<Constant>(contentOf(source)));
      variable->setConstant(source.isConstant());
      variable->copyAttributesFrom(&source);
      variable->clearMetadata();
      variable->copyMetadata(&source, 0);
    } else {
      live.setOperand(0, contentOf(written));
    }
    return Error::success();
  }

  Error mergeFunction(Function& written, Function& live) {
    // One function may come with declarations of those that it calls.
    if (written.isDeclaration() && !live.isDeclaration() && !text_.isWholeModule)
      return Error::success();
    // The parser gives an intrinsic its usual attributes, whatever the text says.
    if (live.isIntrinsic())
      return Error::success();
    if (written.isDeclaration() != live.isDeclaration())
      if (Error error = onlyBetweenModulePasses(written, "gain or lose its body"))
        return error;
    if (isLowered(live) && !text_.isWholeModule)
      return refuse(written,
                    "is no longer IR at this step. Edit it as 'irstep-cli show' prints it");
    takeComdat(written, live);
    const BodyChange change = mergeBody(written, live);
    if (change.changed && isLowered(live))
      return refuse(written, "is no longer IR at this step, so its IR cannot change");
    if (change.edgesChanged && &live == limits_.fixedEdges)
      return refuse(written,
                    "must keep its blocks and the edges between them while loop passes are running "
                    "on it. To change those, edit before or after the loop passes");
    for (const auto& [instruction, source] : change.sources)
      places_[instruction] = text_.places.lookup(source);
    places_[&live] = text_.places.lookup(&written);
    if (change.changed && !live.isDeclaration())
      edited_.functions.push_back(&live);
    edited_.reachesMemory |= change.reachesMemory;
    return Error::success();
  }

  Error erase(ArrayRef<GlobalValue*> unwanted) {
    for (GlobalValue* global : unwanted) {
      if (Error error = onlyBetweenModulePasses(*global, "be left out of a whole module"))
        return error;
      if (isLowered(*global))
        return refuse(*global, "is no longer IR at this step, and cannot be left out");
    }
    for (GlobalValue* global : unwanted) {
      global->replaceAllUsesWith(PoisonValue::get(global->getType()));
      global->eraseFromParent();
    }
    return Error::success();
  }

  void mergeNamedMetadata() {
    for (const NamedMDNode& written : text_.module->named_metadata()) {
      NamedMDNode* live = live_.getOrInsertNamedMetadata(written.getName());
      live->clearOperands();
      for (const MDNode* node : written.operands())
        live->addOperand(const_cast<MDNode*>(node));
    }
  }

  [[nodiscard]] TextPlace placeOf(const Value& value) const {
    return places_.lookup_or(&value, text_.places.lookup(&value));
  }

  /// The verifier prints its complaint, and then the instructions that it is about.
  [[nodiscard]] TextPlace placeOfFault(ArrayRef<StringRef> lines) const {
    TextPlace place;
    for (const Function* function : edited_.functions) {
      if (!verifyFunction(*function))
        continue;
      place = placeOf(*function);
      ModuleSlotTracker slots(&live_);
      StringMap<TextPlace> printed;
      for (const Instruction& instruction : instructions(*function)) {
        std::string text;
        raw_string_ostream stream(text);
        instruction.print(stream, slots);
        printed.try_emplace(text, placeOf(instruction));
      }
      for (const StringRef line : lines.drop_front().take_while(
               [](StringRef next) { return !next.empty() && !isUpper(next.front()); }))
        place = printed.contains(line) ? printed.lookup(line) : place;
      break;
    }
    return place;
  }

  Error verify() const {
    std::string complaints;
    raw_string_ostream stream(complaints);
    if (!verifyModule(live_, &stream))
      return Error::success();
    const auto lines = to_vector(split(complaints, '\n'));
    return editError(edit_, "the edited code is not valid: " + lines.front(), placeOfFault(lines));
  }

  const trace::Edit& edit_;
  Recorder& recorder_;
  const EditLimits& limits_;
  Module& live_;
  EditText text_;
  DenseMap<const Value*, TextPlace> places_;
  Edited edited_;
};

} // namespace

Expected<Edited> editIr(const trace::Edit& edit, Recorder& recorder, const EditLimits& limits) {
  Expected<EditText> text = parseEdit(edit, recorder);
  if (!text)
    return text.takeError();
  return Editor(edit, recorder, limits, std::move(*text)).apply();
}

} // namespace irstep::record
