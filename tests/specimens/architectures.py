"""Well-known models, each as a user would write it."""

from pirmatrix import Model


def image(rng):
    return {"x": rng.normal(size=(1, 3, 32, 32)).astype("float32")}


def tagger(paddle):
    class Tagger(paddle.nn.Layer):
        def __init__(self):
            super().__init__()
            self.embedding = paddle.nn.Embedding(50, 8)
            self.lstm = paddle.nn.LSTM(8, 6, direction="bidirect")
            self.head = paddle.nn.Linear(12, 5)

        def forward(self, ids):
            return self.head(self.lstm(self.embedding(ids))[0])

    return Tagger()


models = [
    Model("resnet18", lambda paddle: paddle.vision.models.resnet18(num_classes=10), image),
    Model("mobilenet_v3", lambda paddle: paddle.vision.models.mobilenet_v3_small(num_classes=10), image),
    Model("tagger", tagger, lambda rng: {"ids": rng.integers(50, size=(2, 7))}),
    Model(
        "encoder",
        lambda paddle: paddle.nn.TransformerEncoder(paddle.nn.TransformerEncoderLayer(16, 2, 32), 2),
        lambda rng: {"src": rng.normal(size=(2, 5, 16)).astype("float32")},
    ),
]
