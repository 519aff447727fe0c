"""The one table of models: role, source, licence and checksum."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hub:
    """A file in a repository on huggingface.co."""

    repository: str
    file: str
    revision: str

    def __str__(self) -> str:
        return f"huggingface.co/{self.repository}"


@dataclass(frozen=True)
class Wheel:
    """A file inside its makers' wheel, on the user's package index."""

    requirement: str
    file: str
    url: str = ""
    """Where the makers also publish the file, for when the wheel is gone."""

    def __str__(self) -> str:
        return f"the {self.requirement} wheel"


@dataclass(frozen=True)
class Shipped:
    """Weights that castline trained, inside this package."""

    file: str

    def __str__(self) -> str:
        return "castline"


@dataclass(frozen=True)
class Model:
    name: str
    source: Hub | Wheel | Shipped
    licence: str
    sha256: str = ""
    alias: str = ""
    """Another name under which a user's model folder may hold a model for this role."""

    @property
    def file_name(self) -> str:
        return self.source.file.rpartition("/")[2]


def _mediapipe(module: str, file: str, generation: int) -> Wheel:
    """Wheels after 0.10.21 hold no models. The address is the one in MediaPipe's own build."""
    url = f"https://storage.googleapis.com/mediapipe-assets/{file}?generation={generation}"
    return Wheel("mediapipe<=0.10.21", f"mediapipe/modules/{module}/{file}", url)


SEGMENTATION = Model(
    "pyannote segmentation 3.0",
    Hub(
        "onnx-community/pyannote-segmentation-3.0",
        "onnx/model.onnx",
        "733a93b6473d019a773298e08cefa686894b1854",
    ),
    "MIT",
    "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
)
YUNET = Model(
    "YuNet",
    Hub(
        "opencv/face_detection_yunet",
        "face_detection_yunet_2023mar.onnx",
        "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310",
    ),
    "MIT",
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
BLAZEFACE = Model(
    "BlazeFace",
    _mediapipe("face_detection", "face_detection_full_range_sparse.tflite", 1674261618323821),
    "Apache-2.0",
    "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
)
FACE_MESH = Model(
    "MediaPipe face mesh",
    _mediapipe("face_landmark", "face_landmark.tflite", 1676316347980492),
    "Apache-2.0",
    "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
)
SFACE = Model(
    "SFace",
    Hub(
        "opencv/face_recognition_sface",
        "face_recognition_sface_2021dec.onnx",
        "3d7082438a6e4551e840c9b2bb60b71e8da4b524",
    ),
    "Apache-2.0",
    "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
    alias="face.onnx",
)
LIGHT_FACE = Model(
    "castline face embedding",
    Shipped("face_embedding.onnx"),
    "Apache-2.0",
)
CAMPLUS = Model(
    "CAM++",
    Hub(
        "csukuangfj/speaker-embedding-models",
        "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
        "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
    ),
    "Apache-2.0",
    "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
    alias="voice.onnx",
)
RESEMBLYZER = Model(
    "Resemblyzer",
    Wheel("Resemblyzer==0.1.4", "resemblyzer/pretrained.pt"),
    "Apache-2.0",
    "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e",
)
TEXT_FINDER = Model(
    "PP-OCRv6 detector",
    Wheel("rapidocr==3.10.1", "rapidocr/models/PP-OCRv6_det_small.onnx"),
    "Apache-2.0",
    "090f04abcd9d9a7498bc4ebf677e4cb9bdce1fe4197ddb7e529f1ef44e1ff94f",
)
TEXT_READER = Model(
    "PP-OCRv6 recogniser",
    Wheel("rapidocr==3.10.1", "rapidocr/models/PP-OCRv6_rec_small.onnx"),
    "Apache-2.0",
    "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884",
)
LIP_MOTION = Model("castline lip sync, picture half", Shipped("lips_picture.onnx"), "Apache-2.0")
LIP_SOUND = Model("castline lip sync, sound half", Shipped("lips_sound.onnx"), "Apache-2.0")

ROLES: dict[str, tuple[Model, Model]] = {
    "speech": (SEGMENTATION, SEGMENTATION),
    "voice embedding": (CAMPLUS, RESEMBLYZER),
    "face finder": (YUNET, BLAZEFACE),
    "head pose": (FACE_MESH, FACE_MESH),
    "face embedding": (SFACE, LIGHT_FACE),
    "lip picture": (LIP_MOTION, LIP_MOTION),
    "lip sound": (LIP_SOUND, LIP_SOUND),
    "text finder": (TEXT_FINDER, TEXT_FINDER),
    "text reader": (TEXT_READER, TEXT_READER),
}
"""Each role's preferred model and light model."""
OPTIONAL = {
    "head pose": "Head angles will be rough, and pitch will be 0.",
    "text finder": "Names on screen will not be found.",
    "text reader": "Text on screen will not be read.",
}
"""The roles that castline can do without, and what is then lost."""
