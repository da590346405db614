// SPDX-License-Identifier: GPL-2.0
/*
 * oprofile._count: hands the interpreter's events to the counters, and reads no clock.
 * Before 3.12 it installs its own hooks; from 3.12, counts.py hands its callbacks to sys.monitoring.
 */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <frameobject.h>
#include <stdbool.h>
#include <structmember.h>

#include "counters.h"

#define HAS_MONITORING (PY_VERSION_HEX >= 0x030c0000)

#define METHOD(name, flags)                                           \
	{                                                             \
#name, (PyCFunction)(void (*)(void))name, flags, NULL \
	}

static bool counts_calls, counts_lines;

#if HAS_MONITORING

static PyObject *disable_event, *missing_argument;

/* The interpreter calls these directly, where a built-in function would cost as much again. */
struct callback {
	PyObject head;
	vectorcallfunc call;
};

static PyTypeObject callback_type = {
	.ob_base = { PyObject_HEAD_INIT(NULL) 0 },
	.tp_name = "oprofile._count.callback",
	.tp_basicsize = sizeof(struct callback),
	.tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL,
	.tp_vectorcall_offset = offsetof(struct callback, call),
	.tp_call = PyVectorcall_Call,
};

#define CALLBACK(name)                                                                         \
	static PyObject *name(PyObject *Py_UNUSED(self), PyObject *const *event, size_t flags, \
			      PyObject *Py_UNUSED(keywords))

CALLBACK(on_enter)
{
	if (PyVectorcall_NARGS(flags) && PyCode_Check(event[0]) && counts_calls)
		count_call(event[0], event[0], NULL);
	Py_RETURN_NONE;
}

CALLBACK(on_leave)
{
	if (PyVectorcall_NARGS(flags) && event[0])
		count_return();
	Py_RETURN_NONE;
}

/* The event is the code, an offset, what is called, and its first argument. */
static inline PyMethodDef *built_in_of(PyObject *const *event, Py_ssize_t size)
{
	if (size != 4 || PyFunction_Check(event[2]))
		return NULL;
	if (Py_IS_TYPE(event[2], &PyMethodDescr_Type))
		return event[3] == missing_argument ? NULL :
						      ((PyMethodDescrObject *)event[2])->d_method;
	return PyCFunction_Check(event[2]) ? ((PyCFunctionObject *)event[2])->m_ml : NULL;
}

CALLBACK(on_call)
{
	PyMethodDef *method = built_in_of(event, PyVectorcall_NARGS(flags));

	if (method && counts_calls)
		count_call(method, event[2], event[3]);
	Py_RETURN_NONE;
}

CALLBACK(on_result)
{
	if (built_in_of(event, PyVectorcall_NARGS(flags)))
		count_return();
	Py_RETURN_NONE;
}

CALLBACK(on_line)
{
	if (PyVectorcall_NARGS(flags) == 2 && counts_lines && PyLong_Check(event[1]) &&
	    PyUnstable_Long_IsCompact((PyLongObject *)event[1]))
		count_hit(event[0], PyUnstable_Long_CompactValue((PyLongObject *)event[1]));
	Py_RETURN_NONE;
}

/* A loop within one line hits it again on each round, but raises no event for a line. */
CALLBACK(on_jump)
{
	PyCodeObject *code;
	long from, to;
	int line;

	if (PyVectorcall_NARGS(flags) != 3 || !PyCode_Check(event[0]) || !PyLong_Check(event[1]) ||
	    !PyLong_Check(event[2]))
		Py_RETURN_NONE;
	code = (PyCodeObject *)event[0];
	from = PyLong_AsLong(event[1]);
	to = PyLong_AsLong(event[2]);
	line = PyCode_Addr2Line(code, to);
	if (to > from || line != PyCode_Addr2Line(code, from))
		return Py_NewRef(disable_event);
	if (counts_lines)
		count_hit(event[0], line);
	Py_RETURN_NONE;
}

static void set_hooks(void)
{
}

static bool add_callback(PyObject *module, const char *name, vectorcallfunc call)
{
	struct callback *callback = PyObject_New(struct callback, &callback_type);
	bool added;

	if (!callback)
		return false;
	callback->call = call;
	added = !PyModule_AddObjectRef(module, name, &callback->head);
	Py_DECREF(callback);
	return added;
}

#define ADD_CALLBACK(module, name) add_callback(module, #name, name)

static bool prepare(PyObject *module)
{
	PyObject *monitoring = PySys_GetObject("monitoring");

	disable_event = monitoring ? PyObject_GetAttrString(monitoring, "DISABLE") : NULL;
	missing_argument = disable_event ? PyObject_GetAttrString(monitoring, "MISSING") : NULL;
	return missing_argument && !PyType_Ready(&callback_type) &&
	       ADD_CALLBACK(module, on_enter) && ADD_CALLBACK(module, on_leave) &&
	       ADD_CALLBACK(module, on_call) && ADD_CALLBACK(module, on_result) &&
	       ADD_CALLBACK(module, on_line) && ADD_CALLBACK(module, on_jump);
}

#else

/* Of a frame's f_trace_lines. Setting that by name would cost 250 instructions a call. */
static Py_ssize_t trace_lines_offset;

/* The frame keeps it alive. */
static inline PyObject *code_of(PyFrameObject *frame)
{
	PyObject *code = (PyObject *)PyFrame_GetCode(frame);

	Py_DECREF(code);
	return code;
}

static int profile_hook(PyObject *Py_UNUSED(self), PyFrameObject *frame, int what, PyObject *called)
{
	if (!counts_calls)
		return 0;
	if (what == PyTrace_CALL) {
		called = code_of(frame);
		count_call(called, called, NULL);
	} else if (what == PyTrace_RETURN) {
		count_return();
	} else if (PyCFunction_Check(called)) {
		if (what == PyTrace_C_CALL)
			count_call(((PyCFunctionObject *)called)->m_ml, called, NULL);
		else
			count_return();
	}
	return 0;
}

static int trace_hook(PyObject *Py_UNUSED(self), PyFrameObject *frame, int what,
		      PyObject *Py_UNUSED(argument))
{
	if (what == PyTrace_LINE && counts_lines)
		count_hit(code_of(frame), PyFrame_GetLineNumber(frame));
	else if (what == PyTrace_CALL && !is_chosen(code_of(frame)))
		((char *)frame)[trace_lines_offset] = 0;
	return 0;
}

/* Only for this thread. Another's hook is left alone. */
static void set_hooks(void)
{
	PyThreadState *thread = PyThreadState_Get();

	if (counts_calls || thread->c_profilefunc == profile_hook)
		PyEval_SetProfile(counts_calls ? profile_hook : NULL, NULL);
	if (counts_lines || thread->c_tracefunc == trace_hook)
		PyEval_SetTrace(counts_lines ? trace_hook : NULL, NULL);
}

static bool prepare(PyObject *Py_UNUSED(module))
{
	for (const PyMemberDef *member = PyFrame_Type.tp_members; member && member->name;
	     member++) {
		if (!strcmp(member->name, "f_trace_lines") && member->type == T_BOOL)
			trace_lines_offset = member->offset;
	}
	if (!trace_lines_offset)
		PyErr_SetString(PyExc_ImportError, "this Python's frames have no f_trace_lines");
	return trace_lines_offset;
}

#endif

static PyObject *run_thread(PyObject *function, PyObject *arguments, PyObject *keywords)
{
	set_hooks();
	return PyObject_Call(function, arguments, keywords);
}

static PyObject *start_new_thread(PyObject *original, PyObject *arguments)
{
	static PyMethodDef runner = METHOD(run_thread, METH_VARARGS | METH_KEYWORDS);
	PyObject *function, *positional, *keywords = NULL;

	if (!PyArg_UnpackTuple(arguments, "start_new_thread", 2, 3, &function, &positional,
			       &keywords))
		return NULL;
	if (!PyCallable_Check(function))
		return PyObject_Call(original, arguments, NULL);
	return PyObject_CallFunction(original, keywords ? "NOO" : "NO",
				     PyCFunction_New(&runner, function), positional, keywords);
}

/* A stand-in for _thread.start_new_thread(), under its name, whose threads are counted. */
static PyObject *hook_new_threads(PyObject *Py_UNUSED(module), PyObject *original)
{
	static PyMethodDef starter = METHOD(start_new_thread, METH_VARARGS);
	PyObject *module_name = PyUnicode_FromString("_thread");
	PyObject *result = module_name ? PyCFunction_NewEx(&starter, original, module_name) : NULL;

	Py_XDECREF(module_name);
	return result;
}

static PyObject *create_ledger(PyObject *Py_UNUSED(module), PyObject *arguments)
{
	int size, fd;

	if (!PyArg_ParseTuple(arguments, "i", &size))
		return NULL;
	fd = ledger_create(size);
	return fd < 0 ? PyErr_SetFromErrno(PyExc_OSError) : PyLong_FromLong(fd);
}

static PyObject *start(PyObject *Py_UNUSED(module), PyObject *arguments)
{
	int fd, calls, lines;

	if (!PyArg_ParseTuple(arguments, "ipp", &fd, &calls, &lines))
		return NULL;
	if (!ledger_open(fd))
		return PyErr_SetFromErrno(PyExc_OSError);
	counts_calls = calls;
	counts_lines = lines;
	set_hooks();
	Py_RETURN_NONE;
}

static PyObject *choose(PyObject *Py_UNUSED(module), PyObject *arguments)
{
	PyObject *code;

	if (!PyArg_ParseTuple(arguments, "O!", &PyCode_Type, &code))
		return NULL;
	choose_code(code);
	Py_RETURN_NONE;
}

static PyObject *note_input(PyObject *Py_UNUSED(module), PyObject *arguments)
{
	PyObject *description;

	if (!PyArg_ParseTuple(arguments, "S", &description))
		return NULL;
	ledger_add_text(LEDGER_INPUT, 0, description);
	Py_RETURN_NONE;
}

static PyObject *stop(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
	counts_calls = false;
	counts_lines = false;
	set_hooks();
	counters_clear();
	ledger_close();
	Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
	METHOD(hook_new_threads, METH_O),
	METHOD(create_ledger, METH_VARARGS),
	METHOD(start, METH_VARARGS),
	METHOD(choose, METH_VARARGS),
	METHOD(note_input, METH_VARARGS),
	METHOD(stop, METH_NOARGS),
	{ 0 },
};

static PyModuleDef definition = { PyModuleDef_HEAD_INIT, .m_name = "oprofile._count", .m_size = -1,
				  .m_methods = methods };

PyMODINIT_FUNC PyInit__count(void);
PyMODINIT_FUNC PyInit__count(void)
{
	char built_for[16];
	PyObject *module;

	snprintf(built_for, sizeof(built_for), "%d.%d.", PY_MAJOR_VERSION, PY_MINOR_VERSION);
	/* The file's name has no version in it, since a cross build cannot ask for the right one. */
	if (strncmp(Py_GetVersion(), built_for, strlen(built_for)))
		return PyErr_Format(PyExc_ImportError, "_count.so was built for Python %s",
				    PY_VERSION);
	errno = counters_init();
	if (errno)
		return PyErr_SetFromErrno(PyExc_ImportError);
	module = PyModule_Create(&definition);
	if (module && !prepare(module))
		Py_CLEAR(module);
	return module;
}
