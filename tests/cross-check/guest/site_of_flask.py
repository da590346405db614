# SPDX-License-Identifier: GPL-2.0
"""For gunicorn to serve."""
import flask

import timed

app = flask.Flask(__name__)


@app.route("/<int:count>")
def compute(count):
    timed.work(count)
    return flask.jsonify(count=count)


@app.route("/ready")
def ready():
    return "ready"
