#include "tests/fuzz/random_shader.h"

#include <algorithm>
#include <string_view>
#include <vector>

namespace hone::test {
namespace {

using std::string;
using Forms = std::vector<std::string_view>;

// Shaders grow from these forms. `$x` stands for an expression of type x, `@x` for a place that can be assigned,
// `#` for an index below 3, and `%` for a constant one.
//   u uint   b bool   v uvec3   f vec3   m mat3   a uint[3]   p Pair   g Pair[3]
//   w uint[2][3]   n Nest   r Word, a buffer reference   c Cell, a reference to a struct
struct TypeRow {
  char code;
  std::string_view name;
  std::string_view word;  // a uint made from the value X, for the hash
  Forms leaves, expressions, parts;
};

const std::vector<TypeRow>& type_rows() {
  static const std::vector<TypeRow> kRows = {
      {'u',
       "uint",
       "X",
       {"0u", "1u", "2u", "7u", "0xFFFFFFFFu", "inputs[%]", "inputs[% + 3]", "inputs[% + 6]"},
       {"($u + $u)",
        "($u - $u)",
        "($u * $u)",
        "($u ^ $u)",
        "($u & $u)",
        "($u | $u)",
        "($u >> %)",
        "($u << %)",
        "(~$u)",
        "($u / ($u | 1u))",
        "($u / 3u)",
        "min($u, $u)",
        "uint(-int($u))",
        "uint(int($u) >> 1)",
        "uint($b)",
        "($b ? $u : $u)",
        "$v.x",
        "$v[#]",
        "$a[#]",
        "$p.key",
        "uint($f.y)",
        "results[8 + #]",
        "TABLE[#]",
        "uint(bitCount($u))",
        "$w[# & 1u][#]",
        "$r.value",
        "$r[#].value",
        "$c.count",
        "choice",
        "uint(max(int($u), int($u)))",
        "uint(int($u) / 4)",
        "($u & 0xFFu)",
        "bitfieldExtract($u, %, 9)",
        "($u - $u + 3u)",
        "$n.rows[# & 1u][%]"},
       {"@v.y", "@v[#]", "@a[#]", "@a[%]", "@p.key", "results[8 + #]", "scratch[#]", "@w[# & 1u][#]", "$r.value",
        "$r[#].value", "$c.count"}},
      {'b',
       "bool",
       "uint(X)",
       {"true", "false", "(inputs[%] > 9u)", "((inputs[% + 3] & 1u) == 0u)"},
       {"($u < $u)", "($u == $u)", "($u != $u)", "(int($u) >= int($u))", "(($u & 2u) == 0u)", "(!$b)", "($b && $b)",
        "($b || $b)", "($b == $b)", "any(lessThan($v, $v))", "($f.x > $f.z)", "($u >= $u)", "(int($u) < 0)",
        "($a == $a)", "($b && (hash += 3u) > 9u)", "($b || (hash ^= $u) == 0u)"},
       {}},
      {'v',
       "uvec3",
       "X.x + X.y * 3u + X.z * 5u",
       {"uvec3(1u, 2u, 3u)", "uvec3(inputs[%])"},
       {"uvec3($u, $u, $u)", "uvec3($v.zx, $u)", "uvec3($v.x, $v.yz)", "$v.yzx", "$v.xxz", "($v + $v)", "($v * $u)",
        "($b ? $v : $v)", "uvec3($v.x + 1u, $v.y + 2u, $v.z + 3u)", "uvec4($v, $u).wxy", "$p.lanes",
        "mix($v, $v, lessThan($v, $v))"},
       {"@p.lanes", "@v.zxy", "$c.pair.lanes"}},
      {'f',
       "vec3",
       "uint(X.x + X.y * 16.0 + X.z * 256.0)",
       {"vec3(1.0, 0.0, 2.0)", "vec3(float(inputs[%] & 7u))"},
       {"vec3($v & 7u)", "min($f + $f, 9.0)", "min($f * $f.x, 9.0)", "abs($f - $f)", "min($m * $f, 9.0)", "$m[#]",
        "$f.zzx", "vec3($m[%].x, $m[%].y, $f.z)", "abs(-$f)"},
       {"@m[#]", "@m[%]"}},
      {'m',
       "mat3",
       "uint(X[0].y + X[1].z * 16.0 + X[2].x * 256.0)",
       {"mat3(1.0)", "mat3(float(inputs[%] & 3u))"},
       {"mat3($f, $f, $f)", "transpose($m)", "mat3(mat4($m))", "($b ? $m : $m)", "$n.turn"},
       {"@n.turn"}},
      {'a',
       "uint[3]",
       "X[0] + X[1] * 7u + X[2] * 3u",
       {"TABLE", "uint[3](inputs[%], 5u, inputs[4])"},
       {"uint[3]($u, $u, $u)", "$p.items", "($b ? $a : $a)", "$w[# & 1u]", "scratch"},
       {"@p.items", "@w[# & 1u]", "scratch"}},
      {'p',
       "Pair",
       "X.key + X.lanes.y * 3u + X.items[1] * 5u + X.items[2] * 7u",
       {"Pair(4u, uvec3(5u), TABLE)", "pairs[%]"},
       {"Pair($u, $v, $a)", "$g[#]", "($b ? $p : $p)", "pairs[#]", "$n.first", "$c.pair"},
       {"@g[#]", "@g[%]", "pairs[#]", "@n.first", "$c.pair"}},
      {'g',
       "Pair[3]",
       "X[0].key + X[1].lanes.z * 5u + X[2].items[2] * 3u",
       {"pairs"},
       {"Pair[3]($p, $p, $p)", "$n.rest", "Pair[3]($g[1], $g[2], $g[0])"},
       {"pairs", "@n.rest"}},
      {'w',
       "uint[2][3]",
       "X[0][1] + X[1][0] * 3u + X[1][2] * 5u",
       {"uint[2][3](TABLE, uint[3](inputs[%], 1u, 2u))"},
       {"uint[2][3]($a, $a)", "$n.rows"},
       {"@n.rows"}},
      {'n',
       "Nest",
       "X.first.key + X.rest[1].items[0] * 3u + X.rows[1][1] * 5u + uint(X.turn[1].x)",
       {"nest"},
       // If the first choice is in a buffer, glslang leaves its layout on a temporary, which is invalid.
       {"Nest($p, $m, $w, $g)", "($b ? Nest($p, $m, $w, $g) : $n)"},
       {"nest"}},
      // Steps start from a fixed address, so that none leaves the words set aside for it.
      {'r',
       "Word",
       "X.value",
       {"Word(address + 768ul)"},
       {"(Word(address + 768ul) + #)", "(Word(address + 800ul) - #)", "(Word(address + 768ul) + # + 1)",
        "($b ? $r : $r)", "Word(uint64_t($r))", "Word(uint64_t($c))"},
       {}},
      {'c',
       "Cell",
       "X.count + X.pair.items[0] * 3u",
       {"Cell(address + 768ul)"},
       {"(Cell(address + 768ul) + #)", "($b ? $c : $c)"},
       {}},
  };
  return kRows;
}

const TypeRow& row_of(char code) {
  for (const TypeRow& row : type_rows()) {
    if (row.code == code) return row;
  }
  return type_rows().front();
}

class Generator {
 public:
  explicit Generator(Choices& choices) : choices_(choices) {}

  string run() {
    out_ = R"(#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 1) in;
struct Pair { uint key; uvec3 lanes; uint items[3]; };
struct Nest { Pair first; mat3 turn; uint rows[2][3]; Pair rest[3]; };
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
layout(buffer_reference, buffer_reference_align = 16) buffer Cell { uint count; Pair pair; };
layout(push_constant) uniform Pushed { uint64_t pushed; };
layout(constant_id = 0) const uint CHOICE = 1u;
layout(binding = 0) buffer Results { uint results[16]; Pair pairs[3]; Nest nest; };
layout(binding = 1) readonly buffer Inputs { uint inputs[]; };
const uint TABLE[3] = uint[3](11u, 22u, 33u);
shared uint scratch[3];
uint hash = 1u;
uint choice = CHOICE;  // glslang makes invalid code of some expressions on the constant itself
// lavapipe loads from a uniform address even where no invocation runs. An atomic's result is never uniform to it.
uint64_t address = pushed + atomicAdd(results[15], 0u);
)";
    repeat(0, 3, [&] {
      const char type = any_type();
      const string value = fill(pick(row_of(type).leaves), 0);
      out_ += string(row_of(type).name) + " " + declare(type) + " = " + value + ";\n";
    });
    repeat(0, 3, [&] { function(); });
    out_ += "void main() {\n  scratch = TABLE;\n";
    result_ = 0;
    statements(4, 11, 3);
    for (const Variable& variable : variables_) observe(variable.type, variable.name);
    return out_ + "  results[0] = hash;\n  results[1] = scratch[0] ^ scratch[1] ^ scratch[2];\n}\n";
  }

 private:
  struct Variable {
    char type;
    string name;
    bool is_constant;
  };
  struct Function {
    string name, inputs;
    char result, reference;  // 0 for none
  };

  uint32_t below(size_t limit) { return choices_.below(static_cast<uint32_t>(limit)); }
  template <class Write>
  void repeat(uint32_t least, uint32_t most, Write&& write) {
    for (uint32_t left = choices_.plan(least, most);; --left) {
      const size_t start = choices_.position();
      if (!choices_.goes_on(left > 0)) return;
      write();
      choices_.close_span(start);
    }
  }
  std::string_view pick(const Forms& forms) { return forms[below(forms.size())]; }
  char any_type() { return "uuuuubvvfmaappgwnrc"[below(19)]; }

  string declare(char type, bool is_constant = false) {
    variables_.push_back({type, type + std::to_string(names_++), is_constant});
    return variables_.back().name;
  }

  string variable(char type, bool must_be_writable) {
    std::vector<string> names;
    for (const Variable& v : variables_) {
      if (v.type == type && !(must_be_writable && v.is_constant)) names.push_back(v.name);
    }
    return names.empty() ? "" : names[below(names.size())];
  }

  string expression(char type, int depth) {
    const size_t start = choices_.position();
    string text = any_expression(type, depth);
    choices_.close_span(start);
    return text;
  }

  string any_expression(char type, int depth) {
    if (depth > 0 && below(4) != 0) return fill(pick(row_of(type).expressions), depth - 1);
    const string name = below(5) != 0 ? variable(type, false) : "";
    return name.empty() ? fill(pick(row_of(type).leaves), 0) : name;
  }

  // Empty if there is none.
  string place(char type) {
    const Forms& parts = row_of(type).parts;
    const string part = !parts.empty() && below(2) == 0 ? fill(pick(parts), 1) : "";
    return part.empty() ? variable(type, true) : part;
  }

  string fill(std::string_view form, int depth) {
    string text;
    for (size_t i = 0; i < form.size(); ++i) {
      string piece(1, form[i]);
      if (form[i] == '$')
        piece = expression(form[++i], depth);
      else if (form[i] == '@')
        piece = place(form[++i]);
      else if (form[i] == '#' && !guarded_.empty() && below(3) != 0)
        piece = guarded_[below(guarded_.size())];
      else if (form[i] == '%' || (form[i] == '#' && below(2) == 0))
        piece = std::to_string(below(3));
      else if (form[i] == '#')
        piece = "(" + expression('u', std::min(depth, 1)) + " % 3u)";
      if (piece.empty()) return {};
      text += piece;
    }
    return text;
  }

  void line(const string& text) { out_ += "  " + text + "\n"; }

  void observe(char type, const string& name) {
    string word;
    for (const char c : row_of(type).word) word += c == 'X' ? name : string(1, c);
    line("hash = hash * 31u + " + word + ";");
  }

  void block(int depth, const string& last = "") {
    const size_t scope = variables_.size();
    statements(1, 3, depth);
    if (!last.empty()) line(last);
    variables_.resize(scope);
    line("}");
  }

  string jump() {
    const uint32_t kind = below(3);
    if (kind == 0 && (loops_ > 0 || switches_ > 0)) return "break;";
    if (kind == 1 && loops_ > 0) return "continue;";
    if (result_ == 0) return "";
    return result_ == '-' ? "return;" : "return " + expression(result_, 1) + ";";
  }

  void loop(int depth) {
    const string limit = below(2) == 0 ? std::to_string(below(4)) + "u" : fill("($u & 3u)", 1);
    const string counter = declare('u', true);
    const size_t scope = variables_.size() - 1;
    const uint32_t kind = below(7);
    ++loops_;
    if (kind == 6) {
      line("for (uint " + counter + " = 3u; ; ) { if (" + counter + "-- == 0u || " + fill("$b", 1) + ") break;");
      block(depth);
    } else if (kind < 2) {
      line("{ uint " + counter + " = 0u; do {");
      block(depth);
      line(kind == 0 ? "while (false); }" : "while (++" + counter + " < min(" + limit + ", 3u)); }");
    } else {
      const string step = kind == 2 ? call() : "";
      line(string(kind == 3 ? "[[unroll]] " : "") + "for (uint " + counter + " = 0u; " + counter + " < " + limit +
           "; " + counter + "++" + (step.empty() ? "" : ", " + step) + ") {");
      block(depth);
    }
    --loops_;
    variables_.resize(scope);
  }

  // The index may fold to a constant that is out of bounds, in code that then never runs.
  void guard(int depth) {
    const string index = "k" + std::to_string(names_++);
    line("uint " + index + " = " + expression('u', static_cast<int>(below(2))) + ";");
    line("if (" + index + " < 3u) {");
    guarded_.push_back(index);
    block(depth);
    guarded_.pop_back();
  }

  void choice(int depth) {
    line("switch (" + fill("$u & 3u", 1) + ") {");
    ++switches_;
    const uint32_t fallback = below(4);
    for (uint32_t i = 0, count = below(3) + 1; i < count; ++i) {
      line(i == fallback ? "default: {" : "case " + std::to_string(i) + "u: {");
      line("hash += " + std::to_string(i) + "u;");
      block(depth, below(3) == 0 ? jump() : below(3) == 0 ? "" : "break;");
    }
    --switches_;
    line("}");
  }

  // Calls stand alone, since the order of effects within an expression is not defined.
  string call() {
    if (functions_.empty()) return {};
    const Function callee = functions_[below(functions_.size())];
    string arguments;
    for (const char type : callee.inputs) arguments += (arguments.empty() ? "" : ", ") + expression(type, 1);
    if (callee.reference != 0) {
      const string target = below(3) == 0 ? place(callee.reference) : variable(callee.reference, true);
      if (target.empty()) return {};
      arguments += (arguments.empty() ? "" : ", ") + target;
    }
    const string target = callee.result != '-' ? variable(callee.result, true) : "";
    return (target.empty() ? "" : target + " = ") + callee.name + "(" + arguments + ")";
  }

  void statement(int depth) {
    const char type = any_type();
    const uint32_t kind = below(depth > 0 ? 16 : 9);
    if (kind < 2) {
      const string value = expression(type, 2);
      line(string(row_of(type).name) + " " + declare(type) + " = " + value + ";");
    } else if (kind < 6) {
      const string target = place(type);
      if (!target.empty()) line(target + " = " + expression(type, 2) + ";");
    } else if (kind < 8) {
      line(call() + ";");
    } else if (kind == 8) {
      const string name = variable(type, false);
      name.empty() ? line(fill("atomicAdd(results[8 + #], $u);", 1)) : observe(type, name);
    } else if (kind < 12) {
      line(fill("if ($b) {", 2));
      kind == 9 ? line(jump() + "}") : block(depth - 1, below(4) == 0 ? jump() : "");
      if (below(2) == 0) return;
      line("else {");
      block(depth - 1, below(4) == 0 ? jump() : "");
    } else {
      kind < 14 ? loop(depth - 1) : kind == 14 ? choice(depth - 1) : guard(depth - 1);
    }
  }

  void statements(uint32_t least, uint32_t most, int depth) {
    repeat(least, most, [&] { statement(depth); });
  }

  void function() {
    Function made{"call" + std::to_string(names_++), "", below(4) == 0 ? '-' : any_type(),
                  below(2) == 0 ? any_type() : '\0'};
    const size_t scope = variables_.size();
    string parameters;
    const auto add = [&](const string& qualifier, char type) {
      parameters += (parameters.empty() ? "" : ", ") + qualifier + string(row_of(type).name) + " " + declare(type);
    };
    for (uint32_t i = below(3); i > 0; --i) add("", made.inputs.append(1, any_type()).back());
    if (made.reference != 0) add("inout ", made.reference);
    result_ = made.result;
    out_ += string(result_ == '-' ? "void" : row_of(result_).name) + " " + made.name + "(" + parameters + ") {\n";
    statements(0, 4, 2);
    if (result_ != '-') line("return " + expression(result_, 2) + ";");
    out_ += "}\n";
    variables_.resize(scope);
    functions_.push_back(made);
  }

  Choices& choices_;
  string out_;
  std::vector<Variable> variables_;
  std::vector<Function> functions_;
  std::vector<string> guarded_;  // variables that are known to be below 3 here
  uint32_t names_ = 0;
  int loops_ = 0, switches_ = 0;
  char result_ = 0;  // of the function being written: '-' for void, 0 in main, which runs to its end
};

}  // namespace

std::string random_shader(Choices& choices) { return Generator(choices).run(); }

}  // namespace hone::test
