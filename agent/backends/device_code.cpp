// The file is the image, and then a line of JSON that lists the entries. So where the image is a
// shared library, the file can be loaded as it is.
#include "agent/backends/device_code.hpp"

#include "schema/json/wire.hpp"
#include "system/file.hpp"

namespace crosstune::backends {

void write_device_code(const std::filesystem::path& file, const DeviceCode& code) {
    write_file(file, code.image + "\n" + encode(code.entries));
}

DeviceCode read_device_code(const std::filesystem::path& file) {
    const std::string bytes = read_file(file);
    const std::size_t end = bytes.rfind('\n');
    return {decode<std::vector<DeviceEntry>>(bytes.substr(end + 1)), bytes.substr(0, end)};
}

} // namespace crosstune::backends
