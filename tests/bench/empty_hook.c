// SPDX-License-Identifier: GPL-2.0
/* The cheapest hooks that CPython allows. No counter of calls or lines can cost less than these. */
#include <Python.h>
#include <frameobject.h>
#include <structmember.h>

static PyObject *chosen;
static Py_ssize_t trace_lines_offset;

static int on_call(PyObject *self, PyFrameObject *frame, int what, PyObject *argument)
{
	return 0;
}

/* Only the chosen function's lines raise events. */
static int on_line(PyObject *self, PyFrameObject *frame, int what, PyObject *argument)
{
	if (what == PyTrace_CALL) {
		PyObject *code = (PyObject *)PyFrame_GetCode(frame);

		((char *)frame)[trace_lines_offset] = code == chosen;
		Py_DECREF(code);
	}
	return 0;
}

/* Before 3.12: for the lines of a code object, or given None, for calls. */
static PyObject *install(PyObject *module, PyObject *code)
{
	for (const PyMemberDef *member = PyFrame_Type.tp_members; member->name; member++) {
		if (!strcmp(member->name, "f_trace_lines"))
			trace_lines_offset = member->offset;
	}
	chosen = code;
	if (code == Py_None)
		PyEval_SetProfile(on_call, NULL);
	else
		PyEval_SetTrace(on_line, NULL);
	Py_RETURN_NONE;
}

static PyObject *on_event(PyObject *self, PyObject *const *event, size_t flags, PyObject *keywords)
{
	Py_RETURN_NONE;
}

/* From 3.12: sys.monitoring calls this directly, which is quicker than a built-in function. */
static struct callback {
	PyObject head;
	vectorcallfunc call;
} callback = { .call = on_event };

static PyTypeObject callback_type = {
	.ob_base = { PyObject_HEAD_INIT(NULL) 0 },
	.tp_name = "empty_hook.callback",
	.tp_basicsize = sizeof(struct callback),
	.tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL,
	.tp_vectorcall_offset = offsetof(struct callback, call),
	.tp_call = PyVectorcall_Call,
};

static PyMethodDef methods[] = { { "install", install, METH_O }, { 0 } };
static PyModuleDef definition = { PyModuleDef_HEAD_INIT, .m_name = "empty_hook", .m_size = -1,
				  .m_methods = methods };

PyMODINIT_FUNC PyInit_empty_hook(void)
{
	PyObject *module = PyType_Ready(&callback_type) ? NULL : PyModule_Create(&definition);

	if (module && PyModule_AddObjectRef(module, "callback",
					    PyObject_Init(&callback.head, &callback_type)))
		Py_CLEAR(module);
	return module;
}
