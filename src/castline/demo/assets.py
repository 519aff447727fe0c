"""The demo's portraits and voices: in the public domain, or trained on recordings that are."""

from functools import partial

from castline.models.catalog import Hub, Model, Wheel

ASTRONAUT = Model(
    "NASA's portrait of Eileen Collins",
    Wheel("scikit-image==0.25.2", "skimage/data/astronaut.png"),
    "public domain",
    "88431cd9653ccd539741b555fb0a46b61558b301d4110412b5bc28b5e3ea6cb5",
)
ADMIRAL = Model(
    "the US Navy's portrait of Grace Hopper",
    Wheel("matplotlib==3.10.0", "matplotlib/mpl-data/sample_data/grace_hopper.jpg"),
    "public domain",
    "a8ca6d734765703b09728ab47fe59f473d93ae3967fc24c7c0288c3c7adb7130",
)


def _piper(name: str, network: str, settings: str) -> tuple[Model, Model]:
    region, speaker, quality = name.split("-")
    file = f"en/{region}/{speaker}/{quality}/{name}.onnx"
    hub = partial(Hub, "rhasspy/piper-voices", revision="787e2bde51f316fdd6727dbe37b765f37c766413")
    return (
        Model(f"the Piper voice {speaker}", hub(file), "MIT", network),
        Model(f"settings for {speaker}", hub(f"{file}.json"), "MIT", settings),
    )


LJSPEECH = _piper(
    "en_US-ljspeech-medium",
    "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
    "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
)
JOHN = _piper(
    "en_US-john-medium",
    "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988",
    "af60f177b6b550f3d7a302720c0fb89e7f94a82b5dca464775ef63b1c69ba09a",
)
CORI = _piper(
    "en_GB-cori-high",
    "470b4dd634c98f8a4850d7626ffc3dfc90774628eeef6605a6dd8f88f30a5903",
    "9e7fb5b5671612c22f3c81cbe46c1ae87b031a4632bcb509e499dad6f1e2adec",
)
