#include "tests/support/kernel_text.h"

#include "backend/lower.h"
#include "ir/text.h"

namespace hone::test {
namespace {

const std::string kCapabilities = R"(version 1.5
Capability 1
Capability 9
Capability 10
Capability 11
Capability 22
Capability 39
Capability 4466
%glsl = ExtInstImport "GLSL.std.450"
)";

std::string unsigned_type(const std::string& type) { return "u" + type.substr(1); }

}  // namespace

std::string KernelText::define(const std::string& type, const std::string& instruction) {
  std::string name = "%" + std::to_string(count_++);
  body_ += name + ": " + type + " = " + instruction + "\n";
  return name;
}

std::string KernelText::word_at(const std::string& buffer, const std::string& index) {
  return define("ptr<StorageBuffer, u64>",
                "DerefArray " + define("ptr<StorageBuffer, %Words>", "DerefStruct " + buffer + ", 0") + ", " + index);
}

std::string KernelText::load(const std::string& type, const std::string& index) {
  std::string value = define("u64", "Load " + word_at("%inputs", index));
  if (type == "bool") return define(type, "INotEqual " + value + ", u64(0)");
  if (!type.ends_with("64")) value = define(unsigned_type(type), "UConvert " + value);
  return type[0] == 'u' ? value : define(type, "Bitcast " + value);
}

void KernelText::store(const std::string& type, const std::string& value, const std::string& index) {
  std::string word = type[0] == 'u'   ? value
                     : type == "bool" ? define("u64", "Select " + value + ", u64(1), u64(0)")
                                      : define(unsigned_type(type), "Bitcast " + value);
  if (type != "bool" && !type.ends_with("64")) word = define("u64", "UConvert " + word);
  const std::string pointer = word_at("%results", index);
  body_ += "Store " + pointer + ", " + word + "\n";
}

std::string KernelText::function_returning(const std::string& value) const {
  return kCapabilities + "func %f() {\n" + body_ + "ReturnValue " + value + "\n}\n";
}

Binary KernelText::module() const {
  return lower(*parse_ir(kCapabilities + R"(MemoryModel 0, 1
%Words = TypeRuntimeArray u64 !ArrayStride(8)
%Buffer = TypeStruct %Words !Block !0:Offset(0)
%results: ptr<StorageBuffer, %Buffer> = Variable !DescriptorSet(0) !Binding(0)
%inputs: ptr<StorageBuffer, %Buffer> = Variable !DescriptorSet(0) !Binding(1) !Restrict !NonWritable
%group: ptr<Input, vec3<u32>> = Variable !BuiltIn(26)
func %main() {
)" + body_ + R"(Return
}
entry 5, %main, "main"
ExecutionMode %main, 17, 1, 1, 1
ExecutionMode %main, 4461, 16
ExecutionMode %main, 4461, 32
ExecutionMode %main, 4461, 64
)"));
}

}  // namespace hone::test
