"""Writes and reads settings with PyYAML, and converts them with TOML Kit."""

import tomlkit
import yaml

services = {
    f"service-{n}": {"image": f"app:{n % 9}", "ports": [8000 + n], "limits": {"cpu": n % 4 / 2}}
    for n in range(700)
}
loaded = yaml.safe_load(yaml.safe_dump(services))
print(len(tomlkit.parse(tomlkit.dumps(loaded))))
