// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the open calls of a session's targets, by their position on a stack. */
#include <linux/hash.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/spinlock.h>

#include "arch/arch.h"
#include "lib/alloc.h"
#include "source/activations.h"

#define BUCKET_BITS 13

struct bucket {
	spinlock_t lock;	/* protects the chain, and the activations in it */
	struct hlist_head chain;
};

struct kstrobe_activations {
	void (*discard)(struct list_head *calls);
	struct bucket buckets[1 << BUCKET_BITS];
};

#define for_each_bucket(bucket, table) \
	for (bucket = (table)->buckets; bucket < (table)->buckets + (1 << BUCKET_BITS); bucket++)

struct kstrobe_activations *kstrobe_activations_create(void (*discard)(struct list_head *calls))
{
	struct kstrobe_activations *table = kstrobe_alloc(sizeof(*table));
	struct bucket *bucket;

	if (!table)
		return NULL;
	table->discard = discard;
	for_each_bucket(bucket, table)
		spin_lock_init(&bucket->lock);
	return table;
}

struct kstrobe_activation *kstrobe_activation_create(const struct kstrobe_call_key *key)
{
	struct kstrobe_activation *activation = kstrobe_alloc(sizeof(*activation));

	if (!activation)
		return NULL;
	activation->key = *key;
	activation->process = get_pid(task_tgid(current));
	activation->exec_id = current->self_exec_id;
	INIT_LIST_HEAD(&activation->calls);
	return activation;
}

void kstrobe_activation_destroy(struct kstrobe_activations *table,
				struct kstrobe_activation *activation)
{
	table->discard(&activation->calls);
	put_pid(activation->process);
	kstrobe_free(activation);
}

/* Discards the activations of a bucket that @is_over() chooses. */
static void sweep(struct kstrobe_activations *table, struct bucket *bucket,
		  bool (*is_over)(const struct kstrobe_activation *, const struct kstrobe_call_key *),
		  const struct kstrobe_call_key *key)
{
	struct kstrobe_activation *activation;
	struct hlist_node *next;
	HLIST_HEAD(over);

	if (hlist_empty(&bucket->chain))
		return;
	spin_lock(&bucket->lock);
	hlist_for_each_entry_safe(activation, next, &bucket->chain, link) {
		if (is_over(activation, key)) {
			hlist_del(&activation->link);
			hlist_add_head(&activation->link, &over);
		}
	}
	spin_unlock(&bucket->lock);

	hlist_for_each_entry_safe(activation, next, &over, link)
		kstrobe_activation_destroy(table, activation);
	cond_resched();
}

static bool always(const struct kstrobe_activation *activation, const struct kstrobe_call_key *key)
{
	return true;
}

void kstrobe_activations_destroy(struct kstrobe_activations *table)
{
	struct bucket *bucket;

	for_each_bucket(bucket, table)
		sweep(table, bucket, always, NULL);
	kstrobe_free(table);
}

static bool is_orphan(const struct kstrobe_activation *activation,
		      const struct kstrobe_call_key *key)
{
	struct task_struct *leader;
	bool gone;

	rcu_read_lock();
	leader = pid_task(activation->process, PIDTYPE_PID);
	gone = !leader || READ_ONCE(leader->self_exec_id) != activation->exec_id;
	rcu_read_unlock();
	return gone;
}

void kstrobe_activations_reap(struct kstrobe_activations *table)
{
	struct bucket *bucket;

	for_each_bucket(bucket, table)
		sweep(table, bucket, is_orphan, NULL);
}

static struct bucket *bucket_of(struct kstrobe_activations *table,
				const struct kstrobe_call_key *key)
{
	unsigned long stack = hash_long((unsigned long)task_tgid(current) + key->goroutine, 32);

	return &table->buckets[hash_long(stack + key->sp, BUCKET_BITS)];
}

/* The child of a vfork() shares the stack but is another process, so its returns match nothing. */
static bool has_same_position(const struct kstrobe_activation *activation,
			      const struct kstrobe_call_key *key)
{
	return activation->key.sp == key->sp && activation->key.goroutine == key->goroutine &&
	       activation->process == task_tgid(current) &&
	       activation->exec_id == current->self_exec_id;
}

struct kstrobe_activation *kstrobe_activation_take(struct kstrobe_activations *table,
						   const struct kstrobe_call_key *key)
{
	struct bucket *bucket = bucket_of(table, key);
	struct kstrobe_activation *activation;

	spin_lock(&bucket->lock);
	hlist_for_each_entry(activation, &bucket->chain, link) {
		if (has_same_position(activation, key) &&
		    activation->key.return_address == key->return_address) {
			hlist_del(&activation->link);
			break;
		}
	}
	spin_unlock(&bucket->lock);
	return activation;
}

void kstrobe_activation_put(struct kstrobe_activations *table,
			    struct kstrobe_activation *activation)
{
	struct bucket *bucket = bucket_of(table, &activation->key);

	activation->thread = current;
	spin_lock(&bucket->lock);
	hlist_add_head(&activation->link, &bucket->chain);
	spin_unlock(&bucket->lock);
}

/* Where a call pushes nothing, a caller that has no frame shares its callee's stack pointer. */
void kstrobe_activations_supersede(struct kstrobe_activations *table,
				   const struct kstrobe_call_key *key)
{
	if (KSTROBE_MACHINE->call_pushes)
		sweep(table, bucket_of(table, key), has_same_position, key);
}

void kstrobe_activations_stall(struct kstrobe_activations *table, u64 nanoseconds)
{
	struct kstrobe_activation *activation;
	struct bucket *bucket;

	for_each_bucket(bucket, table) {
		if (hlist_empty(&bucket->chain))
			continue;
		spin_lock(&bucket->lock);
		hlist_for_each_entry(activation, &bucket->chain, link) {
			if (activation->thread == current)
				activation->stalled += nanoseconds;
		}
		spin_unlock(&bucket->lock);
	}
}
