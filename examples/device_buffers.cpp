// Takes a stack of images to its spectra and back, with the data staying on the device.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <ringlet/ringlet.hpp>

int main() try {
  using ringlet::Transform;
  ringlet::Array<float> images({16, 48, 64});
  for (std::size_t index = 0; index < images.size(); ++index) {
    images[index] = static_cast<float>(index % 17);
  }

  // Plan once. The default device is the one that RINGLET_DEVICE names, else the best.
  const ringlet::Device device;
  const ringlet::TransformSpec spec{
      .kind = Transform::rfft, .input = images.layout(), .axes = {1, 2}};
  const ringlet::Plan forward = plan_transform(spec, device);
  const ringlet::Plan inverse = plan_transform(
      {.kind = Transform::irfft, .input = output_layout(spec), .lengths = {48, 64}}, device);

  // Bind once. Jobs that run one after the other can share their scratch.
  const ringlet::Buffer pixels = device.allocate(forward.arguments()[0].bytes);
  const ringlet::Buffer spectra = device.allocate(forward.arguments()[1].bytes);
  const ringlet::Buffer restored = device.allocate(inverse.arguments()[1].bytes);
  const ringlet::Buffer scratch =
      device.allocate(std::max(forward.scratch_bytes(), inverse.scratch_bytes()));
  const ringlet::BoundPlan there = forward.bind({pixels, spectra}, scratch);
  const ringlet::BoundPlan back = inverse.bind({spectra, restored}, scratch);

  // Run as often as needed. The download waits for both.
  ringlet::Array<float> result(images.shape());
  pixels.upload(images);
  there.run();
  back.run();
  restored.download(result);

  const bool same = std::equal(images.begin(), images.end(), result.begin(),
                               [](float a, float b) { return std::abs(a - b) < 1e-4F; });
  std::cout << forward.explain() << (same ? "The images came back.\n" : "The images differ.\n");
  return same ? 0 : 1;
} catch (const ringlet::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
