// Lets Python describe any operator of the installed Paddle, and register a CPU kernel for it.
// Nothing here is particular to an operator, so it is compiled once for each build.
#include <sstream>
#include <string>
#include <vector>

#include "paddle/fluid/pir/dialect/operator/interface/op_yaml_info.h"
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
};

// One argument of a kernel, whichever way it was called.
struct Argument {
  Inputs tensors;
  double number = 0;
  int64_t integer = 0;
  std::string text;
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

static Arguments FromContext(const std::string& kinds, phi::KernelContext* context) {
  Arguments arguments(kinds.size());
  size_t input = 0, attribute = 0, output = 0;
  for (size_t i = 0; i < kinds.size(); ++i) {
    Argument& argument = arguments[i];
    switch (kinds[i]) {
      case BOOL: argument.integer = context->AttrAt<bool>(attribute++); break;
      case INT32: argument.integer = context->AttrAt<int>(attribute++); break;
      case INT64: argument.integer = context->AttrAt<int64_t>(attribute++); break;
      case FLOAT: argument.number = context->AttrAt<float>(attribute++); break;
      case DOUBLE: argument.number = context->AttrAt<double>(attribute++); break;
      case STRING: argument.text = context->AttrAt<std::string>(attribute++); break;
      case OUTPUT:
      case OUTPUT_LIST: {
        auto [first, last] = context->OutputRangeAt(output++);
        for (auto* tensor : context->MutableOutputBetween<DenseTensor>(first, last)) argument.tensors.push_back(tensor);
        break;
      }
      default: {
        auto [first, last] = context->InputRangeAt(input++);
        argument.tensors = context->InputsBetween<DenseTensor>(first, last);
      }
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
    case BOOL: return definition->AppendAttribute(phi::AttributeType::BOOL);
    case INT32: return definition->AppendAttribute(phi::AttributeType::INT32);
    case INT64: return definition->AppendAttribute(phi::AttributeType::INT64);
    case FLOAT: return definition->AppendAttribute(phi::AttributeType::FLOAT32);
    case DOUBLE: return definition->AppendAttribute(phi::AttributeType::FLOAT64);
    case STRING: return definition->AppendAttribute(phi::AttributeType::STRING);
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

// A direct call's arguments: `pointers` has those that C++ passes by address, and the other two the numbers.
void call_directly(Body body, const phi::DeviceContext* device, const char* kinds, void** pointers, int64_t* integers,
                   double* numbers) {
  Arguments arguments;
  for (size_t i = 0; kinds[i]; ++i) {
    Argument argument{{}, numbers[i], integers[i]};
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
      case STRING: argument.text = *static_cast<std::string*>(pointer);
    }
    arguments.push_back(argument);
  }
  body(device, &arguments);
}

int64_t integer_at(Arguments* arguments, int i) { return (*arguments)[i].integer; }
double number_at(Arguments* arguments, int i) { return (*arguments)[i].number; }
const char* text_at(Arguments* arguments, int i) { return (*arguments)[i].text.c_str(); }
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
