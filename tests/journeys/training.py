"""A student's notebook, for a Python that has PyTorch: training.py NOTEBOOK COURSE_ADDRESS

It runs the starter's cells, trains better models, and prints what became of each as JSON.
"""

import importlib.util
import json
import sys
from pathlib import Path

import torch
from torch import nn


def run_starter(notebook, address):
    names = {}
    for cell in json.loads(Path(notebook).read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
            names["COURSE"] = address
    return names


def outcome(problem, model, wrong=None):
    result = problem.submit(model).result
    return result["verdict"], result["message"], result["measures"].get("wrong_rows"), wrong


def in_pytorch(names):
    train, digits, ripple = names["train"], names["digits"], names["ripple"]
    torch.manual_seed(0)
    x, y = names["examples"](digits)
    model = nn.Sequential(
        *(nn.Unflatten(1, (1, 8, 8)), nn.Conv2d(1, 8, 5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(32, 10)),
    )
    train(model, x, y, nn.CrossEntropyLoss(label_smoothing=0.1), steps=300, decay=0.1)
    yield "digits", outcome(digits, model, int((model(x).argmax(1) != y).sum()))

    x = torch.linspace(-2, 2, 200)[:, None]
    model = nn.Sequential(
        nn.Linear(1, 16), nn.Tanh(), nn.Linear(16, 16), nn.Tanh(), nn.Linear(16, 1)
    )
    y = torch.exp(-(x**2) / 2) * torch.sin(4 * x)
    for steps, rate in ((3000, 0.01), (300, 0.001)):
        train(model, x, y, nn.MSELoss(), steps, rate)
    assert (model(x) - y).abs().max() < 0.04, "the training fell short"
    yield "ripple", outcome(ripple, model)


def in_keras(moons):
    keras = importlib.import_module("keras")
    keras.utils.set_random_seed(0)
    x, y = moons.data()
    layers = [keras.layers.Dense(12, "tanh"), keras.layers.Dense(2, "softmax")]
    model = keras.Sequential([keras.Input((2,)), *layers])
    model.compile(keras.optimizers.Adam(0.05), "sparse_categorical_crossentropy")
    model.fit(x, y, batch_size=200, epochs=200, verbose=0)
    return outcome(moons, model, int((model.predict(x, verbose=0).argmax(1) != y).sum()))


def in_scikit_learn(moons):
    from sklearn import neural_network, pipeline, preprocessing

    x, y = moons.data()
    network = neural_network.MLPClassifier([12], "tanh", solver="lbfgs", alpha=0.1, random_state=0)
    model = pipeline.make_pipeline(preprocessing.StandardScaler(), network).fit(x, y)
    return outcome(moons, model, int((model.predict(x) != y).sum()))


if __name__ == "__main__":
    sys.path.insert(0, "")  # where the notebook saves the client
    torch.set_num_threads(1)
    names = run_starter(*sys.argv[1:])
    outcomes = dict(in_pytorch(names))
    for library, trains in (("keras", in_keras), ("sklearn", in_scikit_learn)):
        if importlib.util.find_spec(library):
            outcomes[library] = trains(names["moons"])
    print(json.dumps(outcomes))
