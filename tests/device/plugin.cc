// A custom device, "hostmem", with two cards of 64 MiB of host memory.
// Its kernels, all in float32: relu, its gradient, softsign without its gradient, and a tanh_shrink that writes nothing.
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "paddle/phi/backends/device_ext.h"
#include "paddle/phi/capi/all.h"

namespace {

constexpr size_t kCapacity = 64 << 20;
thread_local int current_card = 0;

template <typename... Arguments>
C_Status Nothing(Arguments...) { return C_SUCCESS; }

template <size_t kValue>
C_Status Size(const C_Device, size_t* size) { *size = kValue; return C_SUCCESS; }

template <typename Handle>
C_Status Create(const C_Device, Handle* handle) { *handle = reinterpret_cast<Handle>(1); return C_SUCCESS; }

C_Status Allocate(const C_Device, void** pointer, size_t size) {
  *pointer = size > kCapacity ? nullptr : malloc(size);
  return *pointer ? C_SUCCESS : C_FAILED;
}

C_Status Free(const C_Device, void* pointer, size_t) { free(pointer); return C_SUCCESS; }

C_Status Copy(const C_Device, void* to, const void* from, size_t size) { memmove(to, from, size); return C_SUCCESS; }

C_Status CopyOnStream(const C_Device card, C_Stream, void* to, const void* from, size_t size) {
  return Copy(card, to, from, size);
}

template <typename T>
void Relu(const phi::Context& context, const phi::DenseTensor& x, phi::DenseTensor* out) {
  T* result = context.template Alloc<T>(out);
  for (int64_t i = 0; i < x.numel(); ++i) result[i] = x.data<T>()[i] > 0 ? x.data<T>()[i] : 0;
}

template <typename T>
void ReluGrad(const phi::Context& context, const phi::DenseTensor& out, const phi::DenseTensor& out_grad,
              phi::DenseTensor* x_grad) {
  T* result = context.template Alloc<T>(x_grad);
  for (int64_t i = 0; i < out.numel(); ++i) result[i] = out.data<T>()[i] > 0 ? out_grad.data<T>()[i] : 0;
}

template <typename T>
void Softsign(const phi::Context& context, const phi::DenseTensor& x, phi::DenseTensor* out) {
  T* result = context.template Alloc<T>(out);
  for (int64_t i = 0; i < x.numel(); ++i) result[i] = x.data<T>()[i] / (1 + std::fabs(x.data<T>()[i]));
}

template <typename T>
void WritesNothing(const phi::Context& context, const phi::DenseTensor&, phi::DenseTensor* out) {
  context.template Alloc<T>(out);
}

}  // namespace

PD_BUILD_PHI_KERNEL(tanh_shrink, hostmem, ALL_LAYOUT, WritesNothing, float) {}
PD_BUILD_PHI_KERNEL(relu, hostmem, ALL_LAYOUT, Relu, float) {}
PD_BUILD_PHI_KERNEL(relu_grad, hostmem, ALL_LAYOUT, ReluGrad, float) {}
PD_BUILD_PHI_KERNEL(softsign, hostmem, ALL_LAYOUT, Softsign, float) {}

void InitPlugin(CustomRuntimeParams* params) {
  PADDLE_CUSTOM_RUNTIME_CHECK_VERSION(params);
  params->device_type = const_cast<char*>("hostmem");
  params->sub_device_type = const_cast<char*>("1");
  C_DeviceInterface& api = *params->interface;
  api.set_device = [](const C_Device card) { current_card = card->id; return C_SUCCESS; };
  api.get_device = [](const C_Device card) { card->id = current_card; return C_SUCCESS; };
  api.get_device_count = [](size_t* count) { *count = 2; return C_SUCCESS; };
  api.get_device_list = [](size_t* cards) { cards[0] = 0; cards[1] = 1; return C_SUCCESS; };
  api.create_stream = Create;
  api.destroy_stream = Nothing;
  api.create_event = Create;
  api.record_event = Nothing;
  api.destroy_event = Nothing;
  api.synchronize_device = Nothing;
  api.synchronize_stream = Nothing;
  api.synchronize_event = Nothing;
  api.stream_wait_event = Nothing;
  api.device_memory_allocate = api.host_memory_allocate = Allocate;
  api.device_memory_deallocate = api.host_memory_deallocate = Free;
  api.memory_copy_h2d = api.memory_copy_d2h = api.memory_copy_d2d = Copy;
  api.async_memory_copy_h2d = api.async_memory_copy_d2h = api.async_memory_copy_d2d = CopyOnStream;
  api.device_memory_stats = [](const C_Device, size_t* total, size_t* free) { *total = *free = kCapacity; return C_SUCCESS; };
  api.device_min_chunk_size = Size<512>;
}
