#include "util/sha256.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>
#include <fstream>
#include <memory>

#include "util/error.h"

namespace kverdict {
namespace {

class Digest {
 public:
  Digest() { EVP_DigestInit(context_.get(), EVP_sha256()); }

  void Add(std::string_view bytes) { EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()); }

  std::string Finish() {
    std::array<unsigned char, 32> bytes{};
    EVP_DigestFinal(context_.get(), bytes.data(), nullptr);
    return fmt::format("{:02x}", fmt::join(bytes, ""));
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(),
                                                                   EVP_MD_CTX_free};
};

}  // namespace

std::string Sha256(std::string_view bytes) {
  Digest digest;
  digest.Add(bytes);
  return digest.Finish();
}

std::string Sha256OfFile(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  Digest digest;
  std::array<char, 65536> buffer;
  while (file.read(buffer.data(), buffer.size()) || file.gcount() > 0) {
    digest.Add({buffer.data(), static_cast<std::size_t>(file.gcount())});
  }
  if (!file.eof()) ThrowErrno("cannot read " + path.string());
  return digest.Finish();
}

std::string Sha256OfParts(const std::vector<std::string>& parts) {
  Digest digest;
  for (const std::string& part : parts) {
    digest.Add(std::to_string(part.size()) + ":");
    digest.Add(part);
  }
  return digest.Finish();
}

}  // namespace kverdict
