// Lists the instructions that spirv.cpp writes. Enumerations show as numbers.
#define SPV_ENABLE_UTILITY_CODE
#include <algorithm>
#include <array>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string_view>

#include "core/error.hpp"
#include "emit/spirv.hpp"

namespace ringlet::emit {
namespace {

constexpr std::size_t header_words = 5;

struct Form {
  spv::Op op;
  std::string_view name;
  // After the type and the result: % an id, # a number, " a string. The last repeats.
  std::string_view operands;
};

// clang-format off
#define ANY(name, operands) Form{spv::Op##name, "Op" #name, operands}
#define IDS(name) ANY(name, "%")
constexpr std::array forms{
    ANY(Capability, "#"), ANY(ExtInstImport, "\""), ANY(MemoryModel, "#"),
    ANY(EntryPoint, "#%\"%"), ANY(ExecutionMode, "%#"), ANY(Name, "%\""), ANY(Decorate, "%#"),
    ANY(MemberDecorate, "%#"), ANY(TypeInt, "#"), ANY(TypeFloat, "#"), ANY(TypeVector, "%#"),
    ANY(TypePointer, "#%"), ANY(Constant, "#"), ANY(Variable, "#"), ANY(Function, "#%"),
    ANY(ExtInst, "%#%"), ANY(CompositeExtract, "%#"), ANY(SelectionMerge, "%#"),
    ANY(LoopMerge, "%%#"),
    IDS(TypeVoid), IDS(TypeBool), IDS(TypeArray), IDS(TypeRuntimeArray), IDS(TypeStruct),
    IDS(TypeFunction), IDS(ConstantTrue), IDS(ConstantFalse), IDS(FunctionEnd), IDS(Label),
    IDS(Branch), IDS(BranchConditional), IDS(Return), IDS(ControlBarrier), IDS(AccessChain),
    IDS(Load), IDS(Store), IDS(AtomicLoad), IDS(AtomicAnd), IDS(AtomicOr), IDS(CompositeConstruct),
    IDS(FAdd), IDS(FSub), IDS(FMul), IDS(FDiv), IDS(FNegate), IDS(IAdd), IDS(ISub), IDS(IMul),
    IDS(UDiv), IDS(UMod), IDS(ShiftLeftLogical), IDS(ShiftRightLogical), IDS(BitwiseAnd),
    IDS(BitwiseOr), IDS(BitwiseXor), IDS(Not), IDS(LogicalAnd), IDS(LogicalOr),
    IDS(LogicalNotEqual), IDS(LogicalNot), IDS(FOrdEqual), IDS(FUnordNotEqual), IDS(FOrdLessThan),
    IDS(FOrdLessThanEqual), IDS(IEqual), IDS(INotEqual), IDS(ULessThan), IDS(ULessThanEqual),
    IDS(Select), IDS(Bitcast), IDS(FConvert), IDS(UConvert), IDS(ConvertFToU), IDS(ConvertUToF),
    IDS(GroupNonUniformShuffleXor), IDS(GroupNonUniformShuffle), IDS(GroupNonUniformBallot),
    IDS(BitCount), IDS(AtomicStore), IDS(AtomicIAdd), IDS(MemoryBarrier),
};
#undef IDS
#undef ANY
// clang-format on

// Takes a literal string off the front of `words`.
std::string take_text(std::span<const std::uint32_t>& words) {
  std::string text;
  for (bool ended = false; !ended && !words.empty(); words = words.subspan(1)) {
    for (int shift = 0; shift < 32 && !ended; shift += 8) {
      const auto letter = static_cast<char>(words[0] >> shift);
      ended = letter == '\0';
      if (!ended) text += letter;
    }
  }
  return '"' + text + '"';
}

std::string list_instruction(spv::Op op, std::span<const std::uint32_t> words) {
  const auto* form =
      std::find_if(forms.begin(), forms.end(), [&](const Form& entry) { return entry.op == op; });
  ensure(form != forms.end(), "a SPIR-V instruction that Ringlet writes");
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(op, &has_result, &has_type);
  const auto take_number = [&] {
    ensure(!words.empty(), "a whole SPIR-V instruction");
    const std::uint32_t number = words[0];
    words = words.subspan(1);
    return std::to_string(number);
  };

  std::string line(form->name);
  if (has_type) line += " %" + take_number();
  if (has_result) line = "%" + take_number() + " = " + line;
  for (std::size_t i = 0; !words.empty(); ++i) {
    const char kind = form->operands[std::min(i, form->operands.size() - 1)];
    line += kind == '%' ? " %" : " ";
    line += kind == '"' ? take_text(words) : take_number();
  }
  return line;
}

}  // namespace

std::string list_spirv(const std::vector<std::uint32_t>& words) {
  ensure(words.size() >= header_words && words[0] == spv::MagicNumber, "a SPIR-V module");
  std::string text;
  for (auto rest = std::span(words).subspan(header_words); !rest.empty();) {
    const std::size_t count = rest[0] >> spv::WordCountShift;
    ensure(count >= 1 && count <= rest.size(), "a whole SPIR-V instruction");
    const auto op = static_cast<spv::Op>(rest[0] & spv::OpCodeMask);
    text += list_instruction(op, rest.subspan(1, count - 1)) + "\n";
    rest = rest.subspan(count);
  }
  return text;
}

}  // namespace ringlet::emit
