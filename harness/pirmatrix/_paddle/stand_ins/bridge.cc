// Lets Python describe any operator of the installed Paddle, and register a CPU kernel for it.
// Nothing here is particular to an operator, so it is compiled once for each build.
#include <sstream>
#include <string>
#include <vector>

#include "paddle/fluid/pir/dialect/operator/interface/op_yaml_info.h"
#include "paddle/phi/common/int_array.h"
#include "paddle/phi/common/scalar.h"
#include "paddle/phi/core/dense_tensor.h"
#include "paddle/phi/core/device_context.h"
#include "paddle/phi/core/kernel_context.h"
#include "paddle/phi/core/kernel_factory.h"
#include "paddle/pir/include/core/ir_context.h"
#include "paddle/pir/include/core/op_info.h"

using phi::DenseTensor;
using Inputs = std::vector<const DenseTensor*>;
using Outputs = std::vector<DenseTensor*>;
template <typename T>
using Optional = paddle::optional<T>;

// As `Kind` in signature.py.
enum Kind : char {
  TENSOR = 't', OPTIONAL_TENSOR = 'o', LIST = 'l', OPTIONAL_LIST = 'm', OUTPUT = 'T', OUTPUT_LIST = 'L',
  BOOL = 'b', INT32 = 'i', INT64 = 'q', FLOAT = 'f', DOUBLE = 'd', STRING = 's',
  SCALAR = 'c', INT_ARRAY = 'a', DATA_TYPE = 'y',
  BOOLS = 'B', INT32S = 'I', INT64S = 'Q', FLOATS = 'F', DOUBLES = 'D', STRINGS = 'S',
};

// One argument of a kernel, whichever way it was called: its tensors, or an attribute's values as text.
struct Argument {
  Inputs tensors;
  std::vector<std::string> words;

  void Add(const std::string& text) { words.push_back(text); }
  void Add(phi::DataType dtype) { Add(phi::DataTypeToString(dtype)); }
  void Add(const phi::IntArray& array) { Add(array.GetData()); }
  void Add(const phi::Scalar& scalar) {
    if (phi::DataTypeToString(scalar.dtype()).find("float") == std::string::npos) return Add(scalar.to<int64_t>());
    Add(scalar.to<double>());
  }
  template <typename T>
  void Add(const std::vector<T>& values) {
    for (T value : values) Add(value);
  }
  template <typename T>
  void Add(T number) {
    std::ostringstream text;
    text << std::hexfloat << number;  // which is exact, and leaves integers in decimal
    Add(text.str());
  }
};
using Arguments = std::vector<Argument>;
using Body = void (*)(const phi::DeviceContext*, Arguments*);

static phi::DataType DataTypeNamed(const std::string& name) {
  for (int i = 1; i < static_cast<int>(phi::DataType::NUM_DATA_TYPES); ++i) {
    auto type = static_cast<phi::DataType>(i);
    if (phi::DataTypeToString(type) == name) return type;
  }
  return phi::DataType::UNDEFINED;
}

// Calls `visit` with a null pointer to the attribute's C++ type, and phi's name for that type.
template <typename Visit>
static void WithAttributeType(char kind, Visit visit) {
  using Type = phi::AttributeType;
  switch (kind) {
    case BOOL: return visit((bool*)nullptr, Type::BOOL);
    case INT32: return visit((int*)nullptr, Type::INT32);
    case INT64: return visit((int64_t*)nullptr, Type::INT64);
    case FLOAT: return visit((float*)nullptr, Type::FLOAT32);
    case DOUBLE: return visit((double*)nullptr, Type::FLOAT64);
    case STRING: return visit((std::string*)nullptr, Type::STRING);
    case SCALAR: return visit((phi::Scalar*)nullptr, Type::SCALAR);
    case INT_ARRAY: return visit((phi::IntArray*)nullptr, Type::INT_ARRAY);
    case DATA_TYPE: return visit((phi::DataType*)nullptr, Type::DATA_TYPE);
    case BOOLS: return visit((std::vector<bool>*)nullptr, Type::BOOLS);
    case INT32S: return visit((std::vector<int>*)nullptr, Type::INT32S);
    case INT64S: return visit((std::vector<int64_t>*)nullptr, Type::INT64S);
    case FLOATS: return visit((std::vector<float>*)nullptr, Type::FLOAT32S);
    case DOUBLES: return visit((std::vector<double>*)nullptr, Type::FLOAT64S);
    case STRINGS: return visit((std::vector<std::string>*)nullptr, Type::STRINGS);
  }
}

// A program may hold a Scalar or an IntArray in tensors.
static void AddAttribute(char kind, const phi::Attribute& attribute, Argument* argument) {
  if (auto* tensor = paddle::get_if<phi::TensorRef>(&attribute)) {
    return kind == SCALAR ? argument->Add(phi::Scalar(*tensor->Get())) : argument->Add(phi::IntArray(*tensor->Get()));
  }
  if (auto* tensors = paddle::get_if<std::vector<phi::TensorRef>>(&attribute)) {
    return argument->Add(phi::IntArray(*tensors));
  }
  WithAttributeType(kind, [&](auto* type, auto) {
    argument->Add(paddle::get<std::remove_pointer_t<decltype(type)>>(attribute));
  });
}

static Arguments FromContext(const std::string& kinds, phi::KernelContext* context) {
  Arguments arguments(kinds.size());
  size_t input = 0, attribute = 0, output = 0;
  for (size_t i = 0; i < kinds.size(); ++i) {
    Argument& argument = arguments[i];
    switch (kinds[i]) {
      case OUTPUT:
      case OUTPUT_LIST: {
        auto [first, last] = context->OutputRangeAt(output++);
        for (auto* tensor : context->MutableOutputBetween<DenseTensor>(first, last)) argument.tensors.push_back(tensor);
        break;
      }
      case TENSOR:
      case OPTIONAL_TENSOR:
      case LIST:
      case OPTIONAL_LIST: {
        auto [first, last] = context->InputRangeAt(input++);
        argument.tensors = context->InputsBetween<DenseTensor>(first, last);
        break;
      }
      default: AddAttribute(kinds[i], context->AttrAt(attribute++), &argument);
    }
  }
  return arguments;
}

static void Declare(char kind, phi::DataType dtype, phi::KernelArgsDef* definition) {
  auto input = [&](std::type_index type) {
    definition->AppendInput(phi::Backend::CPU, phi::DataLayout::NCHW, dtype, type);
  };
  auto output = [&](std::type_index type) {
    definition->AppendOutput(phi::Backend::CPU, phi::DataLayout::NCHW, dtype, type);
  };
  switch (kind) {
    case TENSOR: return input(typeid(DenseTensor));
    case OPTIONAL_TENSOR: return input(typeid(Optional<DenseTensor>));
    case LIST: return input(typeid(Inputs));
    case OPTIONAL_LIST: return input(typeid(Optional<Inputs>));
    case OUTPUT: return output(typeid(DenseTensor*));
    case OUTPUT_LIST: return output(typeid(Outputs));
    default: WithAttributeType(kind, [&](auto*, auto type) { definition->AppendAttribute(type); });
  }
}

// Python copies a returned string at once, so one buffer serves all.
static const char* Keep(std::string text) {
  static thread_local std::string kept;
  return (kept = std::move(text)).c_str();
}

extern "C" {

// The operator's definition in Paddle's op YAML, a line for each part. Empty if there is no such operator.
const char* describe(const char* name) {
  pir::OpInfo info = pir::IrContext::Instance()->GetRegisteredOpInfo(name);
  auto* yaml = info ? info.GetInterfaceImpl<paddle::dialect::OpYamlInfoInterface>() : nullptr;
  if (!yaml) return "";
  auto [inputs, attributes, outputs, runtime, origin] = yaml->get_op_info_(name);
  std::ostringstream text;
  for (auto& it : inputs) text << (it.optional ? "optional " : "input ") << it.name << ' ' << it.type_name << '\n';
  for (auto& it : attributes) text << "attribute " << it.name << ' ' << it.type_name << '\n';
  for (auto& it : outputs) text << "output " << it.name << ' ' << it.type_name << '\n';
  for (auto& it : runtime.kernel_param) text << "parameter " << it << " -\n";
  text << "kernel " << runtime.kernel_func << " -\n";
  return Keep(text.str());
}

// Executors call `body`. Dynamic mode calls `direct`, with the kernel's own C++ signature.
void add_kernel(const char* name, const char* dtype_name, const char* kinds, Body body, void* direct) {
  auto dtype = DataTypeNamed(dtype_name);
  auto from_executor = [body, kinds = std::string(kinds)](phi::KernelContext* context) {
    Arguments arguments = FromContext(kinds, context);
    body(&context->GetDeviceContext<phi::DeviceContext>(), &arguments);
  };
  phi::Kernel kernel(from_executor, direct);
  for (const char* kind = kinds; *kind; ++kind) Declare(*kind, dtype, kernel.mutable_args_def());
  phi::KernelKey key(phi::Backend::CPU, phi::DataLayout::ALL_LAYOUT, dtype);
  phi::KernelFactory::Instance().kernels()[name].emplace(key, kernel);  // which never replaces one
}

void remove_kernel(const char* name, const char* dtype_name) {
  auto& kernels = phi::KernelFactory::Instance().kernels();
  kernels[name].erase(phi::KernelKey(phi::Backend::CPU, phi::DataLayout::ALL_LAYOUT, DataTypeNamed(dtype_name)));
  if (kernels[name].empty()) kernels.erase(name);
}

// `pointers` has the address of each argument of a direct call.
void call_directly(Body body, const phi::DeviceContext* device, const char* kinds, void** pointers) {
  Arguments arguments;
  for (size_t i = 0; kinds[i]; ++i) {
    Argument argument;
    void* pointer = pointers[i];
    switch (kinds[i]) {
      case TENSOR:
      case OUTPUT: argument.tensors = {static_cast<DenseTensor*>(pointer)}; break;
      case OPTIONAL_TENSOR: argument.tensors = {static_cast<Optional<DenseTensor>*>(pointer)->get_ptr()}; break;
      case LIST: argument.tensors = *static_cast<Inputs*>(pointer); break;
      case OPTIONAL_LIST: argument.tensors = static_cast<Optional<Inputs>*>(pointer)->get_value_or({}); break;
      case OUTPUT_LIST:
        for (auto* tensor : *static_cast<Outputs*>(pointer)) argument.tensors.push_back(tensor);
        break;
      default: WithAttributeType(kinds[i], [&](auto* type, auto) { argument.Add(*static_cast<decltype(type)>(pointer)); });
    }
    arguments.push_back(argument);
  }
  body(device, &arguments);
}

int words_at(Arguments* arguments, int i) { return (*arguments)[i].words.size(); }
const char* word_at(Arguments* arguments, int i, int k) { return (*arguments)[i].words[k].c_str(); }
int count_at(Arguments* arguments, int i) { return (*arguments)[i].tensors.size(); }
const DenseTensor* tensor_at(Arguments* arguments, int i, int k) { return (*arguments)[i].tensors[k]; }

int rank_of(const DenseTensor* tensor) { return tensor->dims().size(); }
int64_t size_of(const DenseTensor* tensor, int axis) { return tensor->dims()[axis]; }
const char* dtype_of(const DenseTensor* tensor) { return Keep(phi::DataTypeToString(tensor->dtype())); }
const void* data_of(const DenseTensor* tensor) { return tensor->initialized() ? tensor->data() : nullptr; }

void* allocate(const phi::DeviceContext* device, DenseTensor* tensor, const char* dtype, int64_t* sizes, int rank) {
  tensor->Resize(phi::DDim(sizes, rank));
  return device->Alloc(tensor, DataTypeNamed(dtype));
}
}
