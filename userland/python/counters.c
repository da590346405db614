// SPDX-License-Identifier: GPL-2.0
#include "counters.h"

#include <pthread.h>
#include <sys/syscall.h>

#include "tallies.h"

#define SLOW_PATH __attribute__((noinline))

struct thread {
	struct thread *next;
	/* The next new thread takes its tables over, so a thread for each request costs no memory. */
	bool has_ended;
	unsigned long generation;
	struct tallies functions, arcs, lines;
	/* The arcs of the calls that are under way. */
	struct tally **stack;
	size_t depth, max_depth;
};

static struct tallies described, chosen;
static struct thread *threads;
static pthread_key_t this_thread;
/* Goes up when the counts that the tables point to stop being this process's to change. */
static unsigned long generation = 1;

static void next_generation(void)
{
	generation++;
}

/* Runs without the GIL. */
static void end_thread(void *thread)
{
	__atomic_store_n(&((struct thread *)thread)->has_ended, true, __ATOMIC_RELEASE);
}

int counters_init(void)
{
	return pthread_key_create(&this_thread, end_thread) ?:
		       pthread_atfork(NULL, NULL, next_generation);
}

void counters_clear(void)
{
	next_generation();
	for (struct thread *thread = threads; thread; thread = thread->next) {
		thread->depth = 0;
		tallies_clear(&thread->functions);
		tallies_clear(&thread->arcs);
		tallies_clear(&thread->lines);
	}
	tallies_clear(&described);
	tallies_clear(&chosen);
}

static inline void pop(struct thread *thread)
{
	struct tally *arc = thread->stack[--thread->depth];

	arc->under_way--;
	arc->function->under_way--;
}

static struct thread *take_thread(void)
{
	struct thread *thread = threads;

	while (thread && !__atomic_load_n(&thread->has_ended, __ATOMIC_ACQUIRE))
		thread = thread->next;
	if (!thread) {
		thread = calloc(1, sizeof(*thread));
		if (!thread)
			return NULL;
		thread->next = threads;
		threads = thread;
	}
	while (thread->depth)
		pop(thread);
	thread->has_ended = pthread_setspecific(this_thread, thread);
	return thread->has_ended ? NULL : thread;
}

static SLOW_PATH struct thread *enrol(struct thread *thread)
{
	thread = thread ?: take_thread();
	if (!thread) {
		ledger_mark_incomplete();
		return NULL;
	}
	if (thread->generation != generation) {
		tallies_forget_counts(&thread->arcs);
		tallies_forget_counts(&thread->lines);
		thread->generation = generation;
	}
	ledger_add(LEDGER_THREAD, syscall(SYS_gettid));
	return thread;
}

static inline struct thread *current_thread(void)
{
	struct thread *thread = pthread_getspecific(this_thread);

	return thread && thread->generation == generation ? thread : enrol(thread);
}

/* As cProfile names it. */
static PyObject *name_built_in(PyObject *bound_to, const char *name, PyObject *module)
{
	bool has_module = module && PyUnicode_Check(module);
	PyObject *key, *method;

	if (!bound_to)
		return has_module && PyUnicode_CompareWithASCIIString(module, "builtins") ?
			       PyUnicode_FromFormat("<%U.%s>\n~", module, name) :
			       PyUnicode_FromFormat("<%s>\n~", name);
	key = PyUnicode_FromString(name);
	if (!key)
		return NULL;
	method = _PyType_Lookup(Py_TYPE(bound_to), key);
	Py_DECREF(key);
	/* Any other object's repr() could run Python code, and let another thread in. */
	if (method && (Py_IS_TYPE(method, &PyMethodDescr_Type) || PyFunction_Check(method)))
		return PyUnicode_FromFormat("%R\n~", method);
	return has_module ? PyUnicode_FromFormat("<built-in method %U.%s>\n~", module, name) :
			    PyUnicode_FromFormat("<built-in method %s>\n~", name);
}

static PyObject *name_and_file(PyObject *called, PyObject *bound_to)
{
	PyCFunctionObject *function = (PyCFunctionObject *)called;
	PyCodeObject *code = (PyCodeObject *)called;

	if (PyCode_Check(called))
		return PyUnicode_FromFormat("%U\n%U", code->co_name, code->co_filename);
	if (PyCFunction_Check(called))
		return name_built_in(function->m_self, function->m_ml->ml_name, function->m_module);
	return name_built_in(bound_to, ((PyMethodDescrObject *)called)->d_method->ml_name, NULL);
}

/* The function's entry in the ledger, or 0. */
static uint32_t describe(void *key, PyObject *called, PyObject *bound_to)
{
	/* A built-in must not be kept alive, as that would keep the object that it is bound to. */
	PyObject *code = PyCode_Check(called) ? called : NULL, *text, *bytes;
	struct tally *tally = tally_find(&described, key, 0);

	if (tally)
		return tally->entry;
	text = name_and_file(called, bound_to);
	bytes = text ? PyUnicode_AsEncodedString(text, "utf-8", "surrogatepass") : NULL;
	tally = bytes ? tally_add(&described, key, 0, code) : NULL;
	if (tally) {
		tally->entry = ledger_add_text(
			LEDGER_FUNCTION, code ? ((PyCodeObject *)code)->co_firstlineno : 0, bytes);
	} else {
		PyErr_Clear();
		ledger_mark_incomplete();
	}
	Py_XDECREF(bytes);
	Py_XDECREF(text);
	return tally ? tally->entry : 0;
}

static struct tally *find_or_add(struct tallies *tallies, void *key, uintptr_t detail)
{
	return tally_find(tallies, key, detail) ?: tally_add(tallies, key, detail, NULL);
}

static bool grow_stack(struct thread *thread)
{
	size_t max_depth = 2 * thread->max_depth + 256;
	struct tally **larger = realloc(thread->stack, max_depth * sizeof(*larger));

	if (larger) {
		thread->stack = larger;
		thread->max_depth = max_depth;
	}
	return larger;
}

static SLOW_PATH struct tally *prepare_arc(struct thread *thread, struct tally *caller, void *key,
					   PyObject *called, PyObject *bound_to)
{
	struct tally *function = find_or_add(&thread->functions, key, 0);
	struct tally *arc = function ? find_or_add(&thread->arcs, key, (uintptr_t)caller) : NULL;

	if (!arc || (thread->depth == thread->max_depth && !grow_stack(thread))) {
		ledger_mark_incomplete();
		return NULL;
	}
	function->entry = describe(key, called, bound_to);
	arc->function = function;
	if (!arc->counts)
		arc->counts = ledger_add_counts(LEDGER_CALLS, function->entry,
						caller ? caller->entry : 0);
	return arc;
}

void count_call(void *key, PyObject *called, PyObject *bound_to)
{
	struct thread *thread = current_thread();
	struct tally *caller, *arc;

	if (!thread)
		return;
	caller = thread->depth ? thread->stack[thread->depth - 1]->function : NULL;
	arc = tally_find(&thread->arcs, key, (uintptr_t)caller);
	if (!arc || !arc->counts || thread->depth == thread->max_depth)
		arc = prepare_arc(thread, caller, key, called, bound_to);
	if (!arc)
		return;
	thread->stack[thread->depth++] = arc;
	arc->counts->all++;
	arc->counts->primitive_for_caller += !arc->under_way++;
	arc->counts->primitive += !arc->function->under_way++;
}

void count_return(void)
{
	struct thread *thread = pthread_getspecific(this_thread);

	/* Calls that began before the counting return too. */
	if (thread && thread->depth)
		pop(thread);
}

bool is_chosen(PyObject *code)
{
	return tally_find(&chosen, code, 0);
}

void choose_code(PyObject *code)
{
	if (is_chosen(code))
		return;
	if (tally_add(&chosen, code, 0, code))
		ledger_add(LEDGER_CHOSEN, describe(code, code, NULL));
	else
		ledger_mark_incomplete();
}

static SLOW_PATH struct tally *prepare_line(struct thread *thread, PyObject *code, long line)
{
	struct tally *tally;

	if (!is_chosen(code))
		return NULL;
	tally = find_or_add(&thread->lines, code, line);
	if (tally)
		tally->counts = ledger_add_counts(LEDGER_HITS, describe(code, code, NULL), line);
	else
		ledger_mark_incomplete();
	return tally;
}

void count_hit(PyObject *code, long line)
{
	struct thread *thread = current_thread();
	struct tally *tally;

	if (!thread)
		return;
	tally = tally_find(&thread->lines, code, line);
	if (!tally || !tally->counts)
		tally = prepare_line(thread, code, line);
	if (tally)
		tally->counts->all++;
}
