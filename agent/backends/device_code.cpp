// The file is a line of JSON, which lists the entries, and then the image.
#include "agent/backends/device_code.hpp"

#include "schema/json/wire.hpp"
#include "system/file.hpp"

namespace crosstune::backends {

void write_device_code(const std::filesystem::path& file, const DeviceCode& code) {
    write_file(file, encode(code.entries) + "\n" + code.image);
}

DeviceCode read_device_code(const std::filesystem::path& file) {
    const std::string bytes = read_file(file);
    const std::size_t end = bytes.find('\n');
    return {decode<std::vector<DeviceEntry>>(bytes.substr(0, end)), bytes.substr(end + 1)};
}

} // namespace crosstune::backends
